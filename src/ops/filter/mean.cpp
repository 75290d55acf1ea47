#include "ndcl/ops/filter/mean.hpp"

#include "core/promotion.hpp"
#include "ndcl/engines/separable.hpp"
#include "ops/declarations.hpp"

namespace ndcl {
namespace {

const Builtin<Mean> mean_step(Subject::filter);

Windows windows_for(const MeanOptions& options, const Shape& shape) {
  return box_windows(shape, options.size, options.border, options.axes);
}

}  // namespace

void MeanOptions::declare(Parameters& parameters) {
  declare_size(parameters, size);
  declare_border(parameters, border, cval);
  declare_nan(parameters, nan);
  declare_axes(parameters, axes, DefaultAxes::space_and_time);
}

ArraySpec Mean::output(const ArraySpec& input) const {
  windows_for(options(), input.shape);
  return {input.shape, averaging_type(input.dtype)};
}

Reach Mean::reach(const ArraySpec& input, std::size_t axis) const {
  return reach_of(windows_for(options(), input.shape).at(axis));
}

void Mean::build(PlanBuilder& builder) const {
  add_separable(builder, {.name = Options::step,
                          .rule = WindowRule::mean,
                          .windows = windows_for(options(), builder.spec().shape),
                          .cval = options().cval,
                          .nan = options().nan});
}

}  // namespace ndcl
