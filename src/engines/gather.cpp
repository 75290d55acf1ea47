#include "engines/gather.hpp"

#include <cmath>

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
    const Walk walk(gather.axes);
    std::size_t elements =
        vector_elements(app, std::max<std::size_t>(hooks.widest_element(), is_cpu(app) ? 1 : 4));
    const auto fills_vectors = [&] { return walk.row_length() % elements == 0; };
    while (!is_cpu(app) && !fills_vectors()) elements /= 2;
    const std::size_t rows = tuned(app, "gather.rows", is_cpu(app) ? 16 : 8);
    const std::size_t width = is_cpu(app) && !walk.transposes() ? 1024 : elements;

    Defines defines = vector_defines(dtype, elements);
    defines.insert({{"INDEX", index_type(app, std::max(hooks.input().shape.count(),
                                                       hooks.output().shape.count()))},
                    {"ROWS", std::to_string(rows)},
                    {"MISSING_VALUE", gather.missing}});
    detail::HookedKernel kernel(app, hooks, "engines/gather.cl", elements, defines);
    const Grid grid = kernel.grid(walk.pieces(width, rows), 16);
    return std::move(kernel).into_pass(grid, walk.table(), walk.rank(), width,
                                       detail::typed_number(dtype, gather.cval),
                                       fills_vectors() && may_stream(app, hooks.output()));
  };
  detail::Planner::of(builder).add_hooked_pass(
      gather.name, {walked_shape(gather.axes, builder.spec().shape.rank()), dtype}, make);
}

}  // namespace ndcl
