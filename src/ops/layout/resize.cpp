#include "ndcl/ops/layout/resize.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <numeric>

#include "core/arithmetic.hpp"
#include "data/regrid.hpp"
#include "ndcl/core/error.hpp"
#include "ops/declarations.hpp"
#include "process/conversion.hpp"
#include "process/hooked_kernel.hpp"
#include "process/machine.hpp"
#include "process/vector.hpp"

namespace ndcl {
namespace {

const Builtin<Resize> resize_step(Subject::layout);

/// The kernel multiplies an old and a new length.
constexpr double max_length = INT32_MAX;

void add_resampling(PlanBuilder& builder, std::size_t axis, std::size_t length, bool is_linear) {
  const ArraySpec old = builder.spec();
  const auto make = [=](const CLapp& app, const detail::Hooks& hooks) {
    const std::size_t inner = old.shape.stride(axis);
    const std::size_t outer = old.shape.count() / old.shape.stride(axis + 1);
    std::size_t elements = inner == 1 ? 1 : vector_elements(app, hooks.widest_element());
    while (!is_cpu(app) && inner % elements != 0) elements /= 2;
    Defines defines = vector_defines(old.dtype, elements);
    defines.emplace("IS_LINEAR", detail::flag(is_linear));
    detail::HookedKernel kernel(app, hooks, "ops/layout/resample.cl", elements, defines);
    const Grid grid = kernel.grid(divide_up(inner, elements) * length * outer, 256);
    return std::move(kernel).into_pass(grid, inner, old.shape[axis], length, outer);
  };
  detail::Planner::of(builder).add_hooked_pass(fmt::format("resize along {}", axis),
                                               {old.shape.with(axis, length), old.dtype}, make);
}

}  // namespace

std::span<const std::string_view> names_of(Interpolation /*unused*/) {
  static constexpr std::array<std::string_view, 2> names{"linear", "nearest"};
  return names;
}

void ResizeOptions::declare(Parameters& parameters) {
  parameters.add("shape", shape, "The new lengths; 0 leaves an axis to by.", {0, max_length});
  parameters.add("by", by, "The factor on a length, which is then rounded.", {.min = 1e-9});
  parameters.add("method", method, "How values between the old elements are found.");
  declare_window_axes(parameters, axes);
}

ArraySpec Resize::output(const ArraySpec& input) const {
  const auto lengths = options().shape.resolve(input.shape, 0, "shape", options().axes);
  const auto factors = options().by.resolve(input.shape, 1, "by", options().axes);
  ArraySpec result{input.shape, options().method == Interpolation::linear
                                    ? averaging_type(input.dtype)
                                    : input.dtype};
  for (std::size_t axis = 0; axis < Shape::max_rank; ++axis) {
    const auto old = static_cast<double>(input.shape[axis]);
    const double scaled = std::max(std::round(old * factors[axis]), std::min(old, 1.0));
    const double length = lengths[axis] > 0 ? static_cast<double>(lengths[axis]) : scaled;
    if (lengths[axis] > 0 && factors[axis] != 1)
      throw UsageError(
          fmt::format("resize: axis {} has both a shape and a factor; give one", axis));
    if (length == old) continue;
    if (old == 0 || std::max(old, length) > max_length) {
      throw UsageError(
          fmt::format("resize: axis {} cannot go from {} to {}; both must be from 1 up to {}", axis,
                      old, length, max_length));
    }
    result.shape = result.shape.with(axis, static_cast<std::size_t>(length));
  }
  return result;
}

Reach Resize::reach(const ArraySpec& input, std::size_t axis) const {
  return {.whole = output(input).shape[axis] != input.shape[axis]};
}

Geometry Resize::geometry(const ArraySpec& input, Geometry geometry) const {
  const Shape shape = output(input).shape;
  for (std::size_t axis = 0; axis < shape.rank(); ++axis) {
    if (shape[axis] == input.shape[axis]) continue;
    const double step = static_cast<double>(input.shape[axis]) / static_cast<double>(shape[axis]);
    regrid(geometry, axis, shape[axis], (step - 1) / 2, step);
  }
  return geometry;
}

void Resize::build(PlanBuilder& builder) const {
  const ArraySpec result = output(builder.spec());
  convert(builder, result.dtype);
  // Shrinking first and growing last keeps the arrays in between small. Axis 0 has no vectors, so
  // it is done where they are smallest.
  for (std::size_t axis = result.shape.rank(); axis-- > 0;) {
    if (result.shape[axis] < builder.spec().shape[axis])
      add_resampling(builder, axis, result.shape[axis], options().method == Interpolation::linear);
  }
  for (std::size_t axis = 0; axis < result.shape.rank(); ++axis) {
    if (result.shape[axis] > builder.spec().shape[axis])
      add_resampling(builder, axis, result.shape[axis], options().method == Interpolation::linear);
  }
}

}  // namespace ndcl
