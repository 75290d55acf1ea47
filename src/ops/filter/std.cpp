#include "ndcl/ops/filter/std.hpp"

#include "engines/stencil.hpp"
#include "ops/declarations.hpp"
#include "process/conversion.hpp"
#include "process/machine.hpp"

namespace ndcl {
namespace {

const Builtin<Std> std_step(Subject::filter);

Windows windows_for(const StdOptions& options, const Shape& shape) {
  Windows windows = box_windows(shape, options.size, options.border, options.axes);
  trim_to_shape(windows, shape);
  return windows;
}

}  // namespace

void StdOptions::declare(Parameters& parameters) {
  declare_size(parameters, size);
  declare_border(parameters, border, cval);
  declare_nan(parameters, nan);
  declare_axes(parameters, axes);
}

ArraySpec Std::output(const ArraySpec& input) const {
  window_shape(Options::step, windows_for(options(), input.shape));
  return {input.shape, real_of(averaging_type(input.dtype))};
}

Reach Std::reach(const ArraySpec& input, std::size_t axis) const {
  return reach_of(windows_for(options(), input.shape).at(axis));
}

void Std::build(PlanBuilder& builder) const {
  convert(builder, averaging_type(builder.spec().dtype));
  const auto [shape, dtype] = builder.spec();
  add_stencil(builder, {.name = Options::step,
                        .kernel = "ops/filter/deviation.cl",
                        .windows = windows_for(options(), shape),
                        .output = real_of(dtype),
                        .cval = options().cval,
                        .nan = options().nan,
                        .rows = tuned(builder.app(), "std.rows", 16)});
}

}  // namespace ndcl
