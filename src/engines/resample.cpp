#include "engines/resample.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "engines/sample.hpp"
#include "process/hooked_kernel.hpp"
#include "process/machine.hpp"
#include "process/vector.hpp"

namespace ndcl::detail {
namespace {

/// The host's side of `resampled_axis_t` in kernels/engines/resample_cpu.cl.
struct ResampledAxis {
  std::size_t old_length = 1, length = 1, taps = 0;
};

ResampledAxis resampled(const Shape& shape, const NewLength& own, Interpolation method) {
  const std::size_t old = shape[own.axis];
  const std::size_t side = taps_of(method) / 2;
  return {old, own.length, 2 * (own.widens ? divide_up(side * old, own.length) : side)};
}

/// See kernels/engines/list_taps.cl.
struct TapTables {
  TapTables(const CLapp& app, const ResampledAxis& axis, bool widens, Interpolation method,
            DType real)
      : sources({axis.taps, axis.length}, DType::int32), weights(sources.shape(), real) {
    if (axis.taps == 0) return;
    Kernel list = app.compile("#include <ndcl/engines/list_taps.cl>",
                              sampling_defines(app, 1, method, real, real))
                      .kernel("list_taps");
    list.launch(app, in_groups(axis.length, 64, list), overwrite(sources), overwrite(weights),
                axis.old_length, axis.length, widens ? axis.old_length : 1,
                widens ? axis.length : 1, axis.taps);
  }

  NDArray sources, weights;
};

void add_gpu_resampling(PlanBuilder& builder, const NewLength& own, Interpolation method) {
  const CLapp& app = builder.app();
  const auto [old, dtype] = builder.spec();
  const ArraySpec result{old.with(own.axis, own.length), dtype};
  const DType real = real_of(dtype);
  const ResampledAxis axis = resampled(old, own, method);
  const std::size_t inner = old.stride(own.axis) * channels_of(dtype);
  const std::size_t outer = old.count() / old.stride(own.axis + 1);
  TapTables tables(app, axis, own.widens, method, real);
  Kernel kernel =
      app.compile("#include <ndcl/engines/resample_gpu.cl>",
                  {{"REAL", opencl_type(real)},
                   {"INDEX", index_type(app, 2 * std::max(old.count(), result.shape.count()))}})
          .kernel("resample_gpu");
  const Grid grid = in_groups(inner * axis.length * outer, 256, kernel);
  const std::size_t bytes = tables.sources.bytes() + tables.weights.bytes();
  builder.add_pass(
      fmt::format("resize along {}", own.axis), result,
      [=, kernel = std::move(kernel), tables = std::move(tables)](
          const Stream& stream, const NDArray& from, NDArray& to) mutable {
        kernel.launch(stream, grid, from, overwrite(to), tables.sources, tables.weights, inner,
                      axis.old_length, axis.length, outer, axis.taps);
      },
      bytes);
}

/// That of `resampling_t`.
struct ResampledPlanes {
  ResampledAxis x, y;
  std::size_t step, between, rows;
  cl_int width = 0, height = 0, pitch = 0;
};

/// The old values of a row that so many new ones may take.
std::size_t span_of(const ResampledAxis& x, std::size_t step, std::size_t count) {
  const std::size_t places = divide_up(count, step) + 1;
  return step * std::min(x.old_length, divide_up(places * x.old_length, x.length) + x.taps);
}

/// Whether a CPU takes the axis along its rows. Otherwise those before it are the rows.
bool lies_along_rows(const Shape& shape, const NewLength& own, Interpolation method) {
  const std::size_t step = shape.stride(own.axis);
  return step < 32 && span_of(resampled(shape, own, method), step, max_lanes) < (1 << 16);
}

void add_cpu_resampling(PlanBuilder& builder, std::optional<NewLength> x,
                        std::optional<NewLength> y, Interpolation method) {
  const auto [old, dtype] = builder.spec();
  Shape shape = old;
  for (const auto& own : {x, y}) {
    if (own) shape = shape.with(own->axis, own->length);
  }
  const std::size_t step = old.stride(x ? x->axis : y.value().axis);
  const std::size_t width = x ? step * x->length : step;
  const ResampledPlanes planes{x ? resampled(old, *x, method) : ResampledAxis{},
                               y ? resampled(old, *y, method) : ResampledAxis{}, step,
                               y ? shape.stride(y->axis) / width : 1, shape.count() / width};

  const auto make = [=, dtype = dtype](const CLapp& app, const Hooks& hooks) {
    const std::size_t elements = register_bytes(app) / size_of(dtype);
    const DType real = real_of(dtype);
    Defines defines = vector_defines(dtype, elements);
    defines["HAS_X"] = flag(x.has_value());
    HookedKernel kernel(app, hooks, "engines/resample_cpu.cl", elements, defines);

    // The old rows fit the cache twice, as they are and turned.
    const std::size_t span = half_cache_kib(app) * 1024 / (2 * register_bytes(app));
    const std::size_t widest = std::min(span, span * planes.x.length / planes.x.old_length);
    const std::size_t tile = round_up(even_piece(width, std::max(widest, elements)), max_lanes);
    const std::size_t strips = divide_up(width, tile);
    const std::size_t cores = app.device().compute_units;
    // A tile first lists its taps, which takes as long as a few rows.
    const std::size_t least = std::min<std::size_t>(64, divide_up(planes.rows, cores));
    const std::size_t tallest =
        std::clamp<std::size_t>(planes.rows * strips / (4 * cores), least, 1 << 16);
    const std::size_t height = round_up(even_piece(planes.rows, tallest), elements);
    // With an odd number of cache lines from row to row, a column spreads over the cache's sets.
    const std::size_t pitch =
        round_up(std::max(tile, x ? span_of(planes.x, step, tile) : 0), 2 * max_lanes) + max_lanes;
    ResampledPlanes tiled = planes;
    std::tie(tiled.width, tiled.height, tiled.pitch) =
        std::tuple(as_int(tile), as_int(height), as_int(pitch));

    // Rows, the same turned, and the taps, each of which takes no more than two values.
    const std::size_t values = round_up(elements * (2 * pitch + 1) + 2 * tile * planes.x.taps, 32);
    const std::size_t count = strips * divide_up(planes.rows, height);
    const std::size_t busy = std::min(cores, count);
    TapTables along_x(app, planes.x, x && x->widens, method, real);
    TapTables along_y(app, planes.y, y && y->widens, method, real);
    return std::move(kernel).into_pass(
        in_groups(busy, 1), tiled, std::move(along_x.sources), std::move(along_x.weights),
        std::move(along_y.sources), std::move(along_y.weights),
        core_memory(dtype, values * channels_of(dtype), busy), values, NDArray({1}, DType::uint32),
        count, may_stream(app, hooks.output()));
  };
  StepBuilder::of(builder).add_hooked_pass(
      x && y ? fmt::format("resize along {},{}", x->axis, y->axis)
             : fmt::format("resize along {}", x ? x->axis : y.value().axis),
      {shape, dtype}, make);
}

/// The first axis in memory shares a pass with the axis before it in the list. So the order of the
/// sums does not hang on the other lengths, and slabs give the bits of the whole.
void add_cpu_resampling(PlanBuilder& builder, std::vector<NewLength> axes, Interpolation method) {
  const auto fastest = std::ranges::min_element(axes, {}, &NewLength::axis);
  const NewLength x = *fastest;
  axes.erase(fastest);
  const bool shrinks = x.length < builder.spec().shape[x.axis];
  const auto add_with = [&](std::optional<NewLength> y) {
    if (lies_along_rows(builder.spec().shape, x, method))
      return add_cpu_resampling(builder, x, y, method);
    if (y) add_cpu_resampling(builder, {}, y, method);
    add_cpu_resampling(builder, {}, x, method);
  };
  if (axes.empty()) add_with({});
  for (const NewLength& y : axes) {
    if (&y == (shrinks ? &axes.front() : &axes.back())) {
      add_with(y);
    } else {
      add_cpu_resampling(builder, {}, y, method);
    }
  }
}

/// A spline has its knots on the old elements, and a widened one on the new.
void add_splines(PlanBuilder& builder, const std::vector<NewLength>& axes, bool widens) {
  for (const NewLength& own : axes) {
    if (own.widens == widens)
      add_separable(builder,
                    spline_filter(builder.spec().dtype, own.axis, own.axis + 1, Border::reflect));
  }
}

}  // namespace

void add_resampling(PlanBuilder& builder, const std::vector<NewLength>& axes,
                    Interpolation method) {
  if (axes.empty()) return;
  if (ArraySpec result = builder.spec(); result.shape.count() == 0) {
    for (const NewLength& own : axes) result.shape = result.shape.with(own.axis, own.length);
    return StepBuilder::of(builder).add_empty(result);
  }
  if (method == Interpolation::cubic) add_splines(builder, axes, false);
  if (is_cpu(builder.app())) {
    add_cpu_resampling(builder, axes, method);
  } else {
    for (const NewLength& own : axes) add_gpu_resampling(builder, own, method);
  }
  if (method == Interpolation::cubic) add_splines(builder, axes, true);
}

}  // namespace ndcl::detail
