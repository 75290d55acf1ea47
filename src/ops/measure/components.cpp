#include "ops/measure/components.hpp"

#include <fmt/format.h>

#include "engines/scan.hpp"
#include "ndcl/core/error.hpp"
#include "ops/measure/adjacency.hpp"
#include "ops/measure/bit_rows.hpp"
#include "process/step_builder.hpp"

namespace ndcl::detail {
namespace {

/// The host's side of `components_t` in kernels/ops/measure/components.cl.
struct ComponentLayout {
  std::size_t length, words, all_words, run_bits, connectivity, joins, open_ends, are_rows_open,
      has_outside;
};

std::size_t writing_turns(const CLapp& app) {
  return is_cpu(app) ? 1 : tuned(app, "label.turns", 8);
}

}  // namespace

void Components::check_count(std::size_t count) const {
  const std::size_t most = dispatch(output, []<class T>(T /*unused*/) -> std::size_t {
    if constexpr (std::is_integral_v<T>) return std::numeric_limits<T>::max();
    return 0;
  });
  if (output != DType::boolean && count > most)
    throw Error(fmt::format(
        "label: there are {} components, and {} holds {}; give a wider type with to=", count,
        name_of(output), most));
}

KernelSet Components::writing_kernels(const CLapp& app, std::size_t elements) const {
  Defines defines{{"OUTPUT", opencl_type(output)}, {"INDEX", index_type(app, elements)}};
  add_numbers(defines, {{"FILLS", output == DType::boolean}, {"TURNS", writing_turns(app)}});
  return {app, "ops/measure/write_labels.cl", defines, 1024};
}

void Components::add_to(PlanBuilder& builder) const {
  const CLapp& app = builder.app();
  const Shape shape = builder.spec().shape;
  const BitRows rows(shape);
  std::vector<std::size_t> others = axes;
  const bool joins = std::erase(others, rows.axis) > 0;
  const std::size_t in_word = std::min<std::size_t>(32, rows.length);
  ComponentLayout layout{
      rows.length,
      rows.words,
      rows.all_words(),
      static_cast<unsigned>(
          std::bit_width(std::max<std::size_t>(1, joins ? divide_up(in_word, 2) : in_word) - 1)),
      static_cast<std::size_t>(connectivity),
      joins ? UINT32_MAX : 0,
      0,
      std::ranges::count(open_axes, rows.axis) > 0 ? 1U : 0U,
      has_outside ? 1U : 0U};
  for (std::size_t i = 0; i < others.size(); ++i)
    layout.open_ends |= (std::ranges::count(open_axes, others[i]) > 0 ? 3U : 0U) << 2 * i;
  const std::size_t nodes = (layout.all_words + 1) << layout.run_bits;
  if (nodes >= INT32_MAX)
    throw MemoryError(fmt::format("{}: a {} array is too large for one piece; run it in slabs",
                                  name, to_string(shape)),
                      nodes * sizeof(cl_int));

  rows.add_packing(builder, has_outside);
  const auto parents = builder.scratch({{nodes}, DType::int32});
  const auto joining_kernels = [&] {
    return KernelSet(app, "ops/measure/join_runs.cl",
                     {{"INDEX", index_type(app, 32 * layout.all_words)}}, 1024);
  };
  const std::size_t items = layout.all_words;
  StepBuilder& step = StepBuilder::of(builder);
  const fusion::Value packed = step.value();
  builder.add_pass(
      "join runs", {{items}, DType::int32},
      [=, seeds = seeds, set = joining_kernels(),
       adjacency = Adjacency(shape, others, connectivity, std::max<std::size_t>(1, rows.length))](
          const Stream& stream, const NDArray& words, NDArray& counts) mutable {
        set.launch(stream, "start_runs", items, words, overwrite(*parents), layout);
        set.launch(stream, "join_runs", items, words, *seeds, *parents, layout, adjacency.layout,
                   adjacency.table);
        set.launch(stream, "count_roots", items, words, *parents, overwrite(counts), layout);
      });
  const auto ends = std::make_shared<NDArray>();
  step.planner().scope.operands.push_back(
      {ends, items <= 1 ? step.value() : scan(step.planner(), step.value(), Running::sum, 0)});
  step.go_on_from(packed);
  const std::size_t writers = is_cpu(app) ? items : 32 * divide_up(items, writing_turns(app));
  builder.add_pass(
      name, {shape, output},
      [=, self = *this, set = joining_kernels(), writing = writing_kernels(app, 32 * items)](
          const Stream& stream, const NDArray& words, NDArray& labels) mutable {
        set.launch(stream, "number_roots", items, words, *parents, std::as_const(*ends), layout);
        writing.launch(stream, "write_labels", writers, words, *parents, overwrite(labels), layout);
        if (is_integer(self.output) && size_of(self.output) < sizeof(cl_int))
          self.check_count(ends->read<cl_int>()[items - 1]);
      });
}

}  // namespace ndcl::detail
