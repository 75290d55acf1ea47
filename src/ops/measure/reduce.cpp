#include "ndcl/ops/measure/reduce.hpp"

#include "ops/declarations.hpp"

namespace ndcl {
namespace {
const Builtin<Reduce> reduce_step(Subject::measure);
}

void ReduceOptions::declare(Parameters& parameters) {
  parameters
      .add("op", op, "std divides by n - 1, and rss is the root of the sum of squared magnitudes.")
      .required = true;
  declare_axes(parameters, axes);
  declare_nan(parameters, nan);
}

ArraySpec Reduce::output(const ArraySpec& input) const {
  return reduced_spec(input, options().op.value(), options().axes);
}

Reach Reduce::reach(const ArraySpec& input, std::size_t axis) const {
  return {.whole = is_chosen(options().axes, input.shape, axis)};
}

void Reduce::build(PlanBuilder& builder) const {
  add_reduction(builder, options().op.value(), options().axes, options().nan);
}

}  // namespace ndcl
