#include "engines/scan.hpp"

#include <algorithm>
#include <bit>

#include "core/arithmetic.hpp"
#include "core/promotion.hpp"
#include "engines/axis_lines.hpp"
#include "process/hooked_kernel.hpp"
#include "process/machine.hpp"
#include "process/vector.hpp"

namespace ndcl {
namespace {

/// How a scan is shared out. See kernels/engines/scan.cl.
class ScanLayout {
 public:
  ScanLayout(const CLapp& app, const ArraySpec& spec, Running op, std::size_t axis)
      : dtype_(spec.dtype), op_(op), cut_{{spec.shape, axis}} {
    const auto [inner, length, outer] = cut_.lines;
    const std::size_t units = app.device().compute_units;
    std::size_t parts = 1;
    if (!is_cpu(app) && inner < warp_items && length > tuned(app, "scan.longest_alone", 32)) {
      const std::size_t run = tuned(app, "scan.run", 8);
      const std::size_t lanes = std::min(run, 32 / size_of(dtype_));
      if (inner == 1 && (outer == 1 || length % lanes == 0)) elements_ = lanes;
      vectors_ = run / elements_;
      // Any group has the local memory of the largest.
      const std::size_t local_bytes = 4 * most_in_group * std::max<std::size_t>(4, size_of(dtype_));
      group_ = std::min(std::bit_ceil(group_for(app, divide_up(length, run), local_bytes)),
                        most_in_group);
      parts = divide_up(units * tuned(app, "scan.groups_per_unit", 8), inner * outer);
      // A second launch takes as long as a few tiles.
      if (length <= 4 * group_ * run) parts = 1;
      cut_.part_length = round_up(divide_up(length, parts), group_ * run);
    } else {
      if (op == Running::sum) elements_ = vector_elements(app, size_of(dtype_));
      while (!is_cpu(app) && inner % elements_ != 0) elements_ /= 2;
      if (inner < elements_) elements_ = 1;
      if (is_cpu(app) && inner > 1) vectors_ = 32;
      const std::size_t busy = units * (is_cpu(app) ? 1 : tuned(app, "scan.items_per_unit", 512));
      // Cutting takes a second trip through the array, so it must more than double the items.
      if (busy > 2 * items_per_part()) parts = std::min<std::size_t>(busy / items_per_part(), 256);
      cut_.part_length =
          std::max<std::size_t>(divide_up(length, parts), is_cpu(app) ? 1 << 15 : 64);
    }
    cut_.parts = divide_up(length, cut_.part_length);
  }

  [[nodiscard]] std::size_t parts() const { return cut_.parts; }
  [[nodiscard]] ArraySpec totals() const {
    return {{cut_.lines.inner, cut_.parts, cut_.lines.outer, 2}, dtype_};
  }

  /// `totals` are null if it gives them, or has one part.
  [[nodiscard]] detail::PassMaker maker(bool gives_totals,
                                        const std::shared_ptr<const NDArray>& totals) const {
    return [=, *this](const CLapp& app, const detail::Hooks& hooks) {
      // Unsigned integers may wrap.
      const DType whole = size_of(dtype_) == 8 ? DType::uint64 : DType::uint32;
      Defines defines = vector_defines(is_floating(dtype_) ? dtype_ : whole, elements_);
      add_numbers(defines, {{"IS_PRODUCT", op_ == Running::product},
                            {"GIVES_TOTALS", gives_totals},
                            {"VECTORS", vectors_},
                            {"GROUP", group_ == 1 ? 1 : most_in_group}});
      detail::HookedKernel kernel(app, hooks, "engines/scan.cl", elements_, defines);
      const std::size_t group = std::min(group_, std::bit_floor(kernel.max_work_group_size()));
      const Grid grid = group_ > 1 ? in_groups(cut_.lines.count() * cut_.parts * group, group)
                                   : kernel.grid(items_per_part() * cut_.parts,
                                                 cut_.lines.length < 256 && vectors_ == 1 ? 64 : 1);
      return totals ? std::move(kernel).into_pass(grid, cut_, totals)
                    : std::move(kernel).into_pass(grid, cut_, cl::Buffer());
    };
  }

 private:
  static constexpr std::size_t most_in_group = 256;

  /// The host's side of `parts_t`.
  struct Cut {
    AxisLines lines;
    std::size_t parts = 1;
    std::size_t part_length = 0;
  };

  [[nodiscard]] std::size_t items_per_part() const {
    return divide_up(cut_.lines.inner, vectors_ * elements_) * cut_.lines.outer;
  }

  DType dtype_;
  Running op_;
  Cut cut_;
  std::size_t elements_ = 1;
  std::size_t vectors_ = 1;
  std::size_t group_ = 1;
};

}  // namespace

fusion::Value scan(detail::Planner& planner, const fusion::Value& input, Running op,
                   std::size_t axis) {
  const ScanLayout layout(planner.app(), input.spec, op, axis);
  detail::PassRequest request{
      op == Running::sum ? "cumulative sum" : "cumulative product", {input}, {input.spec}};
  std::shared_ptr<NDArray> totals;
  if (layout.parts() > 1) {
    totals = std::make_shared<NDArray>();
    request.operands = {
        {totals,
         planner.pass({"totals", {input}, {layout.totals()}, layout.maker(true, {}), {}, false})
             .front()}};
  }
  request.make = layout.maker(false, totals);
  return planner.pass(std::move(request)).front();
}

}  // namespace ndcl
