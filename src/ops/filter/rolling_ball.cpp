#include "ndcl/ops/filter/rolling_ball.hpp"

#include <cmath>

#include "engines/stencil.hpp"
#include "ops/declarations.hpp"
#include "process/conversion.hpp"
#include "process/vector.hpp"

namespace ndcl {
namespace {

const Builtin<RollingBall> rolling_ball_step(Subject::filter);

/// They end where they would leave the array from anywhere.
Windows ball_windows(const RollingBallOptions& options, const Shape& shape) {
  Windows windows(Shape::max_rank, {.border = Border::constant});
  for (const std::size_t axis : chosen_axes(options.axes, shape)) {
    windows[axis].before = windows[axis].after = std::min(
        static_cast<std::size_t>(options.radius), std::max<std::size_t>(shape[axis], 1) - 1);
  }
  return windows;
}

}  // namespace

void RollingBallOptions::declare(Parameters& parameters) {
  parameters.add("radius", radius, "In elements along the axes, and in the values' unit upwards.",
                 {0, 32767});
  declare_axes(parameters, axes);
}

ArraySpec RollingBall::output(const ArraySpec& input) const {
  require_real(Options::step, input.dtype);
  window_shape(Options::step, ball_windows(options(), input.shape));
  return input;
}

Reach RollingBall::reach(const ArraySpec& input, std::size_t axis) const {
  return reach_of(ball_windows(options(), input.shape).at(axis));
}

void RollingBall::build(PlanBuilder& builder) const {
  const auto [shape, dtype] = builder.spec();
  const DType real = averaging_type(dtype);
  StencilKernel stencil{.name = Options::step,
                        .kernel = "ops/filter/rolling_ball.cl",
                        .windows = ball_windows(options(), shape),
                        .output = real,
                        .cval = HUGE_VAL,
                        .taps = std::vector<Position>(),
                        .defines = extreme_defines(builder.app(), real, false, false)};
  const double radius = options().radius;
  const Shape box = window_shape(Options::step, stencil.windows);
  for (std::size_t i = 0; i < box.count(); ++i) {
    const Position tap = box.position_of(i);
    double height_squared = radius * radius;
    for (std::size_t axis = 0; axis < tap.size(); ++axis) {
      height_squared -= std::pow(
          static_cast<double>(tap[axis]) - static_cast<double>(stencil.windows[axis].before), 2);
    }
    if (height_squared < 0) continue;
    // With whole depths, the sums of whole values are exact.
    const double depth = radius - std::sqrt(height_squared);
    stencil.weights.push_back(is_floating(dtype) ? depth : std::floor(depth));
    stencil.taps->push_back(tap);
  }
  convert(builder, real);
  add_stencil(builder, std::move(stencil));
  convert(builder, dtype);
}

}  // namespace ndcl
