#include "engines/gather.hpp"

#include <cmath>

#include <bit>
#include "ndcl/core/error.hpp"
#include "process/machine.hpp"
#include "process/vector.hpp"

namespace ndcl {
namespace {

std::vector<WalkAxis> walk_of(const Shape& input, const std::vector<GatherAxis>& axes) {
  const std::vector<WalkAxis> old = copying_axes(input);
  std::vector<WalkAxis> walk;
  for (std::size_t from = 0; from < std::max(axes.size(), Shape::max_rank); ++from) {
    if (std::ranges::count(axes, from, &GatherAxis::from) != 1 || from == Shape::max_rank)
      throw UsageError("a gather lists each axis once; start from unmoved_axes");
  }
  for (const auto& [from, length, start, step, border] : axes) {
    // Kernels form positions of up to a few times an axis's length.
    const double last =
        static_cast<double>(start) + static_cast<double>(step) * (static_cast<double>(length) - 1);
    const double farthest = std::max(std::abs(static_cast<double>(start)), std::abs(last));
    const bool is_near =
        farthest <= 2 * static_cast<double>(std::max(length, input[from]) + max_window);
    if (border == Border::shrink || !is_near ||
        (input[from] == 0 && length > 0 && border != Border::constant))
      throw UsageError("a gather stays near its array, and needs a border that gives values");
    walk.push_back({length, old[from].source_length, old[from].source_stride, start, step, border});
  }
  return walk;
}

Defines gather_defines(const CLapp& app, const detail::Hooks& hooks, const Gather& gather,
                       DType dtype, std::size_t elements, std::size_t rows) {
  Defines defines = vector_defines(dtype, elements);
  defines.insert({{"INDEX", index_type(app, std::max(hooks.input().shape.count(),
                                                     hooks.output().shape.count()))},
                  {"ROWS", std::to_string(rows)},
                  {"MISSING_VALUE", gather.missing}});
  return defines;
}

detail::PreparedPass make_gathering(const CLapp& app, const detail::Hooks& hooks,
                                    const Gather& gather, const std::vector<WalkAxis>& axes,
                                    DType dtype) {
  std::size_t elements =
      vector_elements(app, std::max<std::size_t>(hooks.widest_element(), is_cpu(app) ? 1 : 4));
  const auto fills_vectors = [&] { return axes[0].length % elements == 0; };
  while (!is_cpu(app) && !fills_vectors()) elements /= 2;
  const std::size_t rows = tuned(app, "gather.rows", is_cpu(app) ? 16 : 8);
  const std::size_t width = is_cpu(app) && axes[1].source_stride != 1 ? 1024 : elements;
  detail::HookedKernel kernel(app, hooks, "engines/gather.cl", elements,
                              gather_defines(app, hooks, gather, dtype, elements, rows));
  const Grid grid = kernel.grid(count_pieces(axes, width, rows), 16);
  return std::move(kernel).into_pass(grid, axis_table(axes), axes.size(), width,
                                     detail::typed_number(dtype, gather.cval),
                                     fills_vectors() && may_stream(app, hooks.output()));
}

bool has_outside(const WalkAxis& axis) {
  return axis.border == Border::constant || axis.border == Border::shrink;
}

/// Short axes would leave a tile mostly empty.
bool suits_transposing(const CLapp& app, const std::vector<WalkAxis>& axes, DType dtype) {
  const std::size_t least = is_cpu(app) ? vector_elements(app, size_of(dtype)) : 12;
  return axes[1].source_stride == 1 && std::min(axes[0].length, axes[1].length) >= least &&
         std::ranges::none_of(axes, has_outside) &&
         (!is_cpu(app) || (copies(axes[0]) && copies(axes[1])));
}

detail::PreparedPass make_cpu_transposing(const CLapp& app, const detail::Hooks& hooks,
                                          const Gather& gather, const std::vector<WalkAxis>& axes,
                                          DType dtype) {
  const std::size_t elements = vector_elements(app, size_of(dtype));
  const std::size_t side = elements * tuned(app, "gather.squares", 8);
  Defines defines = gather_defines(app, hooks, gather, dtype, elements, side);
  add_numbers(defines, {{"WIDTH", side}});
  const bool fills_lines = elements * size_of(hooks.output().dtype) >= cpu_vector_bytes &&
                           axes[0].length % elements == 0;
  return detail::HookedKernel(app, hooks, "engines/transpose_cpu.cl", elements, defines)
      .into_pass(in_groups(count_pieces(axes, side, side), 1), axis_table(axes), axes.size(),
                 fills_lines && may_stream(app, hooks.output()));
}

detail::PreparedPass make_gpu_transposing(const CLapp& app, const detail::Hooks& hooks,
                                          const Gather& gather, const std::vector<WalkAxis>& axes,
                                          DType dtype) {
  const auto side = [&](const WalkAxis& axis) {
    const std::size_t longest = size_of(dtype) > 4 ? 32 : tuned(app, "gather.side", 64);
    return std::min(longest, std::bit_ceil(axis.length));
  };
  struct Built {
    detail::HookedKernel kernel;
    Grid grid;
  };
  const std::size_t width = side(axes[0]);
  const std::size_t rows = side(axes[1]);
  Built built = within_group_limit(app, tuned(app, "gather.group", 256), [&](std::size_t limit) {
    const std::size_t group = std::bit_floor(limit);
    Defines defines = gather_defines(app, hooks, gather, dtype, 1, rows);
    add_numbers(defines, {{"WIDTH", width}, {"GROUP", group}});
    return Built{{app, hooks, "engines/transpose_gpu.cl", 1, defines},
                 in_groups(count_pieces(axes, width, rows) * group, group)};
  });
  return std::move(built.kernel).into_pass(built.grid, axis_table(axes), axes.size());
}

}  // namespace

std::vector<GatherAxis> unmoved_axes(const Shape& shape) {
  std::vector<GatherAxis> axes(Shape::max_rank);
  for (std::size_t axis = 0; axis < axes.size(); ++axis) axes[axis] = {axis, shape[axis]};
  return axes;
}

Shape gathered_shape(const Shape& input, const std::vector<GatherAxis>& axes) {
  return walked_shape(walk_of(input, axes), input.rank());
}

void add_gather(PlanBuilder& builder, const std::string& description,
                const std::vector<GatherAxis>& axes, double cval) {
  add_gather(builder, {description, walk_of(builder.spec().shape, axes), cval});
}

void add_gather(PlanBuilder& builder, const Gather& gather) {
  const DType dtype = builder.spec().dtype;
  const auto make = [gather, dtype](const CLapp& app, const detail::Hooks& hooks) {
    const std::vector<WalkAxis> axes = walking_order(gather.axes);
    const auto transposing = is_cpu(app) ? make_cpu_transposing : make_gpu_transposing;
    return (suits_transposing(app, axes, dtype) ? transposing : make_gathering)(app, hooks, gather,
                                                                                axes, dtype);
  };
  detail::Planner::of(builder).add_hooked_pass(
      gather.name, {walked_shape(gather.axes, builder.spec().shape.rank()), dtype}, make);
}

}  // namespace ndcl
