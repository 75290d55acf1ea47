#include "engines/stencil.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/arithmetic.hpp"
#include "data/views.hpp"
#include "engines/gather.hpp"
#include "ndcl/core/error.hpp"
#include "process/machine.hpp"
#include "process/vector.hpp"
#include "runtime/signature.hpp"

namespace ndcl {
namespace {

/// The first axis that is more than a single place.
std::size_t fastest_axis(const Shape& shape, const Windows& windows) {
  for (std::size_t axis = 0; axis < Shape::max_rank; ++axis) {
    if (shape[axis] > 1 || windows[axis].filters()) return axis;
  }
  return 0;
}

std::size_t elements_for(const CLapp& app, DType dtype) {
  return is_cpu(app) ? vector_elements(app, size_of(dtype)) : 1;
}

/// Besides the borders, it leaves room for whole vectors and whole sets of rows.
void add_padding(PlanBuilder& builder, const StencilKernel& stencil) {
  const auto [shape, dtype] = builder.spec();
  std::vector<WalkAxis> axes = copying_axes(shape);
  if (const std::size_t rows = row_axis(shape, stencil.windows); rows < Shape::max_rank) {
    axes[rows].length = round_up(shape[rows], stencil.rows.value_or(1));
  }
  const std::size_t x = fastest_axis(shape, stencil.windows);
  axes[x].length = round_up(shape[x], elements_for(builder.app(), dtype));
  for (std::size_t axis = 0; axis < Shape::max_rank; ++axis) {
    const AxisWindow& window = stencil.windows[axis];
    axes[axis].length += window.size() - 1;
    axes[axis].start = -static_cast<std::int64_t>(window.before);
    axes[axis].border = window.border;
  }
  axes[x].length = round_up(axes[x].length, vector_elements(builder.app(), size_of(dtype)));
  add_gather(builder, {"border of " + stencil.name, axes, stencil.cval,
                       shrinks(stencil.windows) ? stencil.missing : "0"});
}

detail::PreparedPass make_pass(const CLapp& app, const detail::Hooks& hooks,
                               const StencilKernel& stencil) {
  const Shape& shape = hooks.output().shape;
  const auto& [padded, dtype] = hooks.input();
  std::vector<WalkAxis> axes = copying_axes(padded);
  Position centre;
  for (std::size_t axis = 0; axis < Shape::max_rank; ++axis) {
    const AxisWindow& window = stencil.windows[axis];
    axes[axis].length = shape[axis];
    axes[axis].border = window.border;
    axes[axis].before = centre.emplace_back(window.before);
    axes[axis].size = window.size();
  }
  const Walk walk(axes, row_axis(shape, stencil.windows));

  const Shape box = window_shape(stencil.name, stencil.windows);
  std::vector<double> offsets(stencil.taps ? stencil.taps->size() : box.count());
  for (std::size_t i = 0; i < offsets.size(); ++i) {
    offsets[i] = static_cast<double>(
        padded.index_of(stencil.taps ? (*stencil.taps)[i] : box.position_of(i)));
  }

  const std::size_t elements = elements_for(app, dtype);
  const std::size_t rows = stencil.rows.value_or(4);
  const std::size_t width = is_cpu(app) ? 1024 : 1;
  Defines defines = vector_defines(dtype, elements);
  defines.insert(stencil.defines.begin(), stencil.defines.end());
  defines.insert({{"INDEX", index_type(app, padded.count())},
                  {"ROWS", std::to_string(rows)},
                  {"GIVES_REAL", detail::flag(!is_complex(stencil.output))},
                  {"OMITS_NAN", detail::flag(stencil.nan == NanPolicy::omit)},
                  {"SHRINKS", detail::flag(shrinks(stencil.windows))},
                  {"MISSING_VALUE", stencil.missing}});
  detail::HookedKernel kernel(app, hooks, stencil.kernel, elements, defines, stencil.appendix);
  const Grid grid = kernel.grid(walk.pieces(width, rows), 16);
  return std::move(kernel).into_pass(
      grid, walk.table(), walk.rank(), width, padded.index_of(centre),
      table_of(offsets, index_dtype(app, padded.count())), offsets.size(),
      stencil.weight_array ? detail::Views::of(*stencil.weight_array)
                           : table_of(stencil.weights, dtype));
}

}  // namespace

Shape window_shape(std::string_view step, const Windows& windows) {
  std::vector<std::size_t> sizes;
  std::size_t taps = 1;
  for (const AxisWindow& window : windows) {
    taps *= sizes.emplace_back(window.size());
    if (taps > max_taps) {
      throw UsageError(fmt::format(
          "{}: a window holds at most {} elements; make it smaller, or filter fewer axes", step,
          max_taps));
    }
  }
  return Shape(sizes);
}

std::size_t row_axis(const Shape& shape, const Windows& windows) {
  std::size_t best = Shape::max_rank;
  for (std::size_t axis = fastest_axis(shape, windows) + 1; axis < Shape::max_rank; ++axis) {
    if (shape[axis] > 1 && (best == Shape::max_rank || windows[axis].size() > windows[best].size()))
      best = axis;
  }
  return best;
}

void add_stencil(PlanBuilder& builder, StencilKernel stencil) {
  const auto [shape, dtype] = builder.spec();
  if (stencil.missing.empty()) {
    stencil.missing = real_of(dtype) == DType::float32 ? "as_float(0x7fc5a17e)"
                                                       : "as_double(0x7ff85a17e0000000L)";
    // No NaN in the data may look like it.
    if (shrinks(stencil.windows))
      builder.add({"", dtype, fmt::format("isnan(x) ? ({})NAN : x", opencl_type(dtype))});
  }
  if (shape.count() > 0) add_padding(builder, stencil);
  detail::Planner::of(builder).add_hooked_pass(
      stencil.name, {shape, stencil.output},
      [stencil](const CLapp& app, const detail::Hooks& hooks) {
        return make_pass(app, hooks, stencil);
      });
}

}  // namespace ndcl
