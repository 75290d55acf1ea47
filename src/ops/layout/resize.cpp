#include "ndcl/ops/layout/resize.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <numeric>

#include <fmt/ranges.h>
#include <algorithm>
#include "core/arithmetic.hpp"
#include "data/regrid.hpp"
#include "engines/resample.hpp"
#include "engines/sample.hpp"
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

/// The host's side of `resampling_t` in kernels/ops/layout/resample.cl.
struct Resampling {
  struct Axis {
    cl_ulong gap = 1, old_length = 1, length = 1;
  };

  /// The shapes differ on up to three axes.
  Resampling(const Shape& old, const Shape& shape, const std::vector<std::size_t>& changed) {
    // With too small a face, the march is through the later axes alone.
    constexpr std::size_t least_face = 32;
    const std::size_t last = changed.back();
    const bool marches = changed.size() == axes.size() || shape.stride(last) >= least_face;
    face_axes = changed.size() - (marches ? 1 : 0);
    for (std::size_t n = 0, done = 0; n < face_axes; done = changed[n++] + 1)
      axes.at(n) = {shape.stride(changed[n]) / shape.stride(done), old[changed[n]],
                    shape[changed[n]]};
    if (marches) axes.back() = {1, old[last], shape[last]};
    face = shape.stride(marches ? last : last + 1);
    old_face = old.stride(marches ? last : last + 1);
    steps = shape.count() / face;
  }

  std::array<Axis, 3> axes{};
  cl_ulong face, old_face, steps, run = 1;
  cl_ulong face_axes;
};

void add_blending(PlanBuilder& builder, const Shape& wanted, std::vector<std::size_t> changed,
                  bool is_linear) {
  std::ranges::sort(changed);
  const ArraySpec old = builder.spec();
  Shape shape = old.shape;
  for (const std::size_t axis : changed) shape = shape.with(axis, wanted[axis]);
  const auto make = [=](const CLapp& app, const detail::Hooks& hooks) {
    Resampling resampling(old.shape, shape, changed);
    const std::size_t sharers = is_cpu(app) ? 1 : warp_items;
    const std::size_t block = is_cpu(app)              ? 1024
                              : resampling.face < 1024 ? 1
                                                       : tuned(app, "resize.block", 8);
    const std::size_t across = divide_up(resampling.face, block * sharers) * sharers;
    const std::size_t busy = app.device().compute_units * (is_cpu(app) ? 8 : 2048);
    resampling.run =
        even_piece(resampling.steps,
                   std::clamp<std::size_t>(across * resampling.steps / busy, 1,
                                           tuned(app, "resize.run", is_cpu(app) ? 1024 : 128)));
    Defines defines = vector_defines(old.dtype, 1);
    defines.emplace("INDEX", index_type(app, std::max(old.shape.count(), shape.count())));
    add_numbers(defines, {{"IS_LINEAR", is_linear},
                          {"FACE_AXES", resampling.face_axes},
                          {"BLOCK", block},
                          {"SHARERS", sharers}});
    detail::HookedKernel kernel(app, hooks, "ops/layout/resample.cl", 1, defines);
    const Grid grid = kernel.grid(across * divide_up(resampling.steps, resampling.run));
    return std::move(kernel).into_pass(grid, resampling);
  };
  detail::StepBuilder::of(builder).add_hooked_pass(
      fmt::format("resize along {}", fmt::join(changed, ",")), {shape, old.dtype}, make);
}

}  // namespace

void ResizeOptions::declare(Parameters& parameters) {
  parameters.add("shape", shape, "The new lengths; 0 leaves an axis to by.", {0, max_length})
      .neutral = 0;
  parameters.add("by", by, "The factor on a length, which is then rounded.", {.min = 1e-9})
      .neutral = 1;
  parameters.add("method", method, "How values between the old elements are found.");
  declare_axes(parameters, axes);
  parameters.add("antialias", antialias,
                 "Whether the method widens where an axis shrinks, so that all elements count; "
                 "by default all but nearest do.");
}

ArraySpec Resize::output(const ArraySpec& input) const {
  const auto lengths = options().shape.resolve(input.shape, 0, "shape", options().axes);
  const auto factors = options().by.resolve(input.shape, 1, "by", options().axes);
  if (options().antialias.value_or(false) && options().method == Interpolation::nearest)
    throw UsageError("resize: antialias averages, which method=nearest never does; take another");
  ArraySpec result{input.shape, detail::interpolated_type(options().method, input.dtype)};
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
  // Shrinking first and growing last keeps the arrays between passes small.
  const Shape old = builder.spec().shape;
  std::vector<std::size_t> changed;
  for (std::size_t axis = 0; axis < result.shape.rank(); ++axis) {
    if (result.shape[axis] != old[axis]) changed.push_back(axis);
  }
  std::stable_partition(changed.begin(), changed.end(),
                        [&](std::size_t axis) { return result.shape[axis] < old[axis]; });
  const Interpolation method = options().method;
  const auto widens = [&](std::size_t axis) {
    return options().antialias.value_or(method != Interpolation::nearest) &&
           result.shape[axis] < old[axis];
  };
  // Two elements on each of three axes need no tables. A CPU is faster with those, if they are
  // short.
  const auto needs_tables = [&](std::size_t axis) {
    return detail::taps_of(method) > 2 || widens(axis) ||
           (method == Interpolation::linear && is_cpu(builder.app()) &&
            result.shape[axis] < (1 << 20));
  };
  std::vector<detail::NewLength> tabled;
  auto first = changed.begin();
  for (; first != changed.end() && needs_tables(*first); ++first)
    tabled.push_back({*first, result.shape[*first], widens(*first)});
  detail::add_resampling(builder, tabled, method);
  while (first != changed.end()) {
    const auto end = first + std::min<std::ptrdiff_t>(3, changed.end() - first);
    add_blending(builder, result.shape, {std::exchange(first, end), end},
                 method == Interpolation::linear);
  }
}

}  // namespace ndcl
