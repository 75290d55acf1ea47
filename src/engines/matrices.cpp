#include "engines/matrices.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "core/arithmetic.hpp"
#include "process/long_launch.hpp"
#include "process/machine.hpp"
#include "process/vector.hpp"

namespace ndcl {
namespace {

/// The host's side of `matrices_t` in kernels/engines/matrices.cl.
struct MatricesLayout {
  struct Strides {
    std::size_t row, column, between, after;
  };

  std::size_t order, count, before, between;
  Strides from, to;
};

MatricesLayout layout_of(const MatrixWork& work, const Shape& shape) {
  const std::size_t low = std::min(work.row_axis, work.column_axis);
  const std::size_t high = std::max(work.row_axis, work.column_axis);
  const auto strides = [&](const Shape& own) {
    return MatricesLayout::Strides{own.stride(work.row_axis), own.stride(work.column_axis),
                                   own.stride(low + 1), own.stride(high + 1)};
  };
  const std::size_t order = shape[work.row_axis];
  return {order,
          shape.count() / order / order,
          shape.stride(low),
          shape.stride(high) / shape.stride(low + 1),
          strides(shape),
          strides(work.result(shape))};
}

/// Eigenvalues take the most.
double operations_for(const MatricesLayout& layout) {
  return 200 * static_cast<double>(layout.count * layout.order * layout.order * layout.order);
}

/// With a work group for each matrix.
void add_team_work(PlanBuilder& builder, const MatrixWork& work, const MatricesLayout& layout,
                   std::size_t lanes, Defines defines) {
  const CLapp& app = builder.app();
  const DType dtype = builder.spec().dtype;
  const std::size_t rows = std::max(std::bit_ceil(layout.order), max_lanes);
  const std::size_t elements =
      ((work.task == MatrixTask::eigh || work.task == MatrixTask::inv ? 2 : 1) * rows + 2) * rows;
  const bool is_local = elements * size_of(dtype) <=
                        (is_cpu(app) ? app.device().local_memory_bytes : local_room(app, rows));
  const std::size_t most_in_group = is_cpu(app) ? 1 : rows;
  add_numbers(defines,
              {{"ROWS", rows}, {"STRIDE", 1}, {"GROUP", most_in_group}, {"IS_LOCAL", is_local}});
  Kernel kernel =
      app.compile(work.task >= MatrixTask::eigvalsh ? "#include <ndcl/engines/eigen_team.cl>"
                                                    : "#include <ndcl/engines/matrices.cl>",
                  defines)
          .kernel("matrices");
  const std::size_t group = std::bit_floor(std::min(most_in_group, kernel.max_work_group_size()));
  Grid grid =
      in_short_launches(app, in_groups(layout.count * group, group), operations_for(layout));
  // Launches take turns with the scratch.
  const std::size_t at_once =
      std::min(grid.at_once > 0 ? grid.at_once / group : layout.count,
               is_local ? 1 << 24 : 16 * std::size_t{app.device().compute_units});
  grid.at_once = at_once * group;
  const auto scratch =
      builder.scratch({{is_local ? 1 : channels_of(dtype) * elements * at_once}, real_of(dtype)});
  builder.add_pass(std::string(name_of(work.task)), {work.result(builder.spec().shape), dtype},
                   [=, kernel = std::move(kernel)](const Stream& stream, const NDArray& from,
                                                   NDArray& to) mutable {
                     kernel.launch(stream, grid, from, overwrite(to), overwrite(*scratch),
                                   elements / lanes, layout);
                   });
}

}  // namespace

std::span<const std::string_view> names_of(MatrixTask /*unused*/) {
  static constexpr std::array<std::string_view, 5> names{"inv", "det", "cholesky", "eigvalsh",
                                                         "eigh"};
  return names;
}

Shape MatrixWork::result(const Shape& input) const {
  if (task == MatrixTask::det) return input.with(row_axis, 1).with(column_axis, 1);
  if (task == MatrixTask::eigvalsh) return input.with(column_axis, 1);
  return task == MatrixTask::eigh ? input.with(column_axis, input[column_axis] + 1) : input;
}

void add_matrix_work(PlanBuilder& builder, const MatrixWork& work) {
  const CLapp& app = builder.app();
  const ArraySpec spec = builder.spec();
  const DType real = real_of(spec.dtype);
  const MatricesLayout layout = layout_of(work, spec.shape);
  const std::size_t lanes = is_cpu(app) ? register_bytes(app) / size_of(real) : 1;
  Defines defines{{"REAL", opencl_type(real)},
                  {"PART", opencl_type(real) + (lanes > 1 ? std::to_string(lanes) : "")},
                  {"BITS", real == DType::float32 ? "int" : "long"},
                  {"VALUE", opencl_type(spec.dtype)}};
  add_numbers(defines, {{"IS_CPU", is_cpu(app)},
                        {"IS_COMPLEX", is_complex(spec.dtype)},
                        {"LANES", lanes},
                        {"TASK", static_cast<std::size_t>(work.task)}});
  const bool has_teams = !is_cpu(app) || work.task >= MatrixTask::eigvalsh;
  if (has_teams && layout.order > tuned(app, "matrices.lane_order", is_cpu(app) ? 16 : 8))
    return add_team_work(builder, work, layout, lanes, std::move(defines));

  const bool is_private = layout.order <= tuned(app, "matrices.private_order", 4);
  // Those whose numbers interleave in the scratch.
  const std::size_t team = is_cpu(app) || is_private ? 1 : warp_items;
  add_numbers(defines, {{"STRIDE", team}, {"GROUP", 1}, {"IS_LOCAL", 0}});
  if (is_private) add_numbers(defines, {{"ORDER", layout.order}});
  Kernel kernel = app.compile("#include <ndcl/engines/matrices.cl>", defines).kernel("matrices");

  std::size_t items = divide_up(layout.count, lanes);
  if (!is_private) {
    items = std::min(items, app.device().compute_units *
                                tuned(app, "matrices.items_per_unit", is_cpu(app) ? 4 : 512));
  }
  const std::size_t group = !is_private ? team : is_cpu(app) ? 64 : 128;
  const std::size_t share =
      layout.count == 0
          ? 1
          : round_up(pieces_in_a_launch(app, layout.count, operations_for(layout)), items * lanes);
  const Grid grid =
      repeated(in_groups(items, std::bit_floor(std::min(group, kernel.max_work_group_size()))),
               divide_up(layout.count, share));
  const std::size_t room = is_private ? 0 : 2 * layout.order * (layout.order + 1);
  const auto scratch = builder.scratch(
      {{std::max<std::size_t>(1, lanes * channels_of(spec.dtype) * room * round_up(items, team))},
       real});
  builder.add_pass(std::string(name_of(work.task)), {work.result(spec.shape), spec.dtype},
                   [=, kernel = std::move(kernel)](const Stream& stream, const NDArray& from,
                                                   NDArray& to) mutable {
                     kernel.launch(stream, grid, from, overwrite(to), overwrite(*scratch), room,
                                   layout, share);
                   });
}

}  // namespace ndcl
