#include "ndcl/ops/filter/bilateral.hpp"

#include <cmath>
#include <numbers>

#include "engines/stencil.hpp"
#include "ops/declarations.hpp"
#include "process/conversion.hpp"
#include "process/machine.hpp"

namespace ndcl {
namespace {

const Builtin<Bilateral> bilateral_step(Subject::filter);

Windows windows_for(const BilateralOptions& options, const Shape& shape) {
  return gaussian_windows(shape, sigma_from(options.sigma, options.fwhm), options.truncate,
                          options.border, options.axes);
}

}  // namespace

void BilateralOptions::declare(Parameters& parameters) {
  declare_gaussian(parameters, sigma, fwhm, truncate);
  parameters
      .add("range", range, "The standard deviation in value: larger differences are edges.",
           {.min = 1e-30})
      .required = true;
  declare_border(parameters, border, cval);
  declare_nan(parameters, nan);
  declare_axes(parameters, axes);
}

ArraySpec Bilateral::output(const ArraySpec& input) const {
  window_shape(Options::step, windows_for(options(), input.shape));
  return {input.shape, averaging_type(input.dtype)};
}

Reach Bilateral::reach(const ArraySpec& input, std::size_t axis) const {
  return reach_of(windows_for(options(), input.shape).at(axis));
}

void Bilateral::build(PlanBuilder& builder) const {
  convert(builder, averaging_type(builder.spec().dtype));
  const auto [shape, dtype] = builder.spec();
  StencilKernel stencil{Options::step,
                        "ops/filter/bilateral.cl",
                        windows_for(options(), shape),
                        dtype,
                        options().cval,
                        options().nan};
  const Shape box = window_shape(Options::step, stencil.windows);
  stencil.rows = tuned(builder.app(), "bilateral.rows", is_cpu(builder.app()) ? 1 : 4);
  stencil.operations_per_tap = 12;
  for (std::size_t axis = 0; axis < Shape::max_rank; ++axis)
    stencil.weight_strides[axis] = box.stride(axis);
  for (std::size_t tap = 0; tap < box.count(); ++tap) {
    const Position place = box.position_of(tap);
    double& exponent = stencil.weights.emplace_back();
    for (std::size_t axis = 0; axis < place.size(); ++axis) {
      const AxisWindow& window = stencil.windows[axis];
      exponent += std::log2(window.weights[place[axis]] / window.weights[window.before]);
    }
  }
  stencil.weights.push_back(std::sqrt(std::numbers::log2e / 2) / options().range.value());
  add_stencil(builder, std::move(stencil));
}

}  // namespace ndcl
