#include "engines/extreme_place.hpp"

#include <algorithm>

#include "process/hooked_kernel.hpp"
#include "process/kernel_set.hpp"
#include "process/vector.hpp"

namespace ndcl {
namespace {

/// The host's side of `rows_t` in kernels/engines/extreme_candidate.cl.
struct ExtremeRows {
  std::size_t length, count, parts, part_length;
};

constexpr std::size_t candidate_bytes = 16;

ExtremeRows cut_rows(const CLapp& app, std::size_t length, std::size_t count) {
  // Places within a part are ints.
  constexpr std::size_t longest = std::size_t{1} << 30;
  const std::size_t shortest = is_cpu(app) ? 1 << 17 : 1 << 13;
  const std::size_t busy =
      divide_up(app.device().compute_units * tuned(app, "extreme.groups_per_unit", 8), count);
  const std::size_t part_length = std::min(round_up(divide_up(length, busy), shortest), longest);
  return {length, count, divide_up(length, part_length), part_length};
}

}  // namespace

void add_extreme_places(PlanBuilder& builder, const Shape& result, bool is_maximum,
                        bool omits_nan) {
  const CLapp& app = builder.app();
  const DType dtype = builder.spec().dtype;
  const ExtremeRows rows =
      cut_rows(app, builder.spec().shape.count() / result.count(), result.count());
  const std::size_t most_in_group = is_cpu(app) ? 1 : 256;
  Defines shared = extreme_defines(app, dtype, is_maximum, omits_nan);
  shared.insert({{"REAL", opencl_type(dtype)}, {"GROUP", std::to_string(most_in_group)}});
  const auto groups = [=](std::size_t count, std::size_t most, std::size_t limit) {
    const std::size_t items = std::bit_floor(std::min({most_in_group, most, limit}));
    return in_groups(count * items, items);
  };

  const auto make = [=](const CLapp& device, const detail::Hooks& hooks) {
    std::size_t elements = vector_elements(device, hooks.widest_element());
    while (!is_cpu(device) && rows.length % elements != 0) elements /= 2;
    Defines defines = vector_defines(dtype, elements);
    defines.insert(shared.begin(), shared.end());
    add_numbers(defines, {{"BLOCK", is_cpu(device) ? 64 : elements == 1 ? 8 : 4}});
    detail::HookedKernel kernel(device, hooks, "engines/extreme_place.cl", elements, defines);
    const std::size_t parts = rows.count * rows.parts;
    const Grid grid = is_cpu(device) ? kernel.grid(parts, rows.length < 4096 ? 64 : 1)
                                     : groups(parts, std::max(warp_items, rows.length / 64),
                                              kernel.max_work_group_size());
    return std::move(kernel).into_pass(grid, rows);
  };
  const std::string name = is_maximum ? "argmax" : "argmin";
  const ArraySpec places{result, DType::int64};
  const ArraySpec candidates{{candidate_bytes, rows.parts, rows.count}, DType::uint8};
  detail::StepBuilder::of(builder).add_hooked_pass(name, rows.parts == 1 ? places : candidates,
                                                   make, false);
  if (rows.parts == 1) return;

  Kernel choice =
      std::move(detail::KernelSet(app, "engines/extreme_choice.cl", shared)["extreme_choice"]);
  const Grid grid = groups(rows.count, most_in_group, choice.max_work_group_size());
  builder.add_pass(name, places,
                   [=, choice = std::move(choice)](const Stream& stream, const NDArray& from,
                                                   NDArray& to) mutable {
                     choice.launch(stream, grid, from, overwrite(to), rows);
                   });
}

}  // namespace ndcl
