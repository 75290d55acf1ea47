#include "fft/non_uniform.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>
#include <cmath>
#include <numeric>

#include "data/host_cast.hpp"
#include "fft/factors.hpp"
#include "ndcl/core/error.hpp"
#include "process/machine.hpp"

namespace ndcl::detail {
namespace {

/// Below it, the rounding of single precision outweighs the window's error.
constexpr double least_single_tolerance = 1e-6;

std::size_t chunk_for(const CLapp& app, const NonUniformWork& work) {
  const bool is_narrow = work.dtype == DType::complex128 || has_few_registers(app);
  // Two images in a cell would leave a CPU's transform no better off than one.
  return work.batch <= 2 ? 1 : work.batch <= 4 || is_narrow ? 4 : 8;
}

GridShape::Lengths tile_for(const CLapp& app, std::size_t rank, std::size_t group_limit) {
  if (is_cpu(app))
    return std::array<GridShape::Lengths, 3>{{{64, 1, 1}, {32, 32, 1}, {32, 8, 8}}}.at(rank - 1);
  const std::size_t group = std::bit_floor(group_limit);
  if (rank == 1) return {std::min<std::size_t>(32, group), 1, 1};
  const std::size_t down = std::size_t{1} << (std::countr_zero(group) / 2);
  return {group / down, down, rank == 3 ? tuned(app, "nufft.tile_depth", 2) : 1};
}

GridShape grid_for(const Shape& image, std::size_t width, const GridShape::Lengths& tile) {
  GridShape grid{image.rank(), width, {image[0], image[1], image[2]}, {1, 1, 1}, tile};
  // A window must not reach one tile from both sides.
  for (std::size_t axis = 0; axis < grid.rank; ++axis)
    grid.cells.at(axis) = smooth_length(std::max(2 * image[axis], tile.at(axis) + width));
  if (std::ranges::max(grid.cells) > INT32_MAX / 16)
    throw UsageError(
        fmt::format("nufft: an image has at most {} elements on an axis", INT32_MAX / 64));
  return grid;
}

/// Small grids are done several at once, to keep the device busy.
ArraySpec grids_for(const CLapp& app, const NonUniformWork& work, const GridShape& grid,
                    std::size_t chunk) {
  const ArraySpec one{{chunk, grid.cells[0], grid.cells[1], grid.cells[2]}, work.dtype};
  const std::size_t room = tuned(app, "nufft.grids_mib", is_cpu(app) ? 8 : 128) << 20;
  const std::size_t volumes = divide_up(work.batch, chunk) * work.frames;
  const std::size_t most = std::clamp<std::size_t>(room / one.bytes(), 1, 4096);
  return {one.shape.with(4, even_piece(volumes, most)), work.dtype};
}

std::vector<std::size_t> axes_of_grids(std::size_t rank) {
  std::vector<std::size_t> axes(rank);
  std::iota(axes.begin(), axes.end(), 1);
  return axes;
}

NDArray corrections_for(const GridShape& grid, const GriddingWindow& window, DType real) {
  std::vector<double> factors;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const auto length = static_cast<double>(grid.image.at(axis));
    for (std::size_t i = 0; i < grid.image.at(axis); ++i) {
      const double frequency = (static_cast<double>(i) - std::floor(length / 2)) /
                               static_cast<double>(grid.cells.at(axis));
      factors.push_back(axis < grid.rank ? 1 / (window.spectrum(frequency) * std::sqrt(length))
                                         : 1);
    }
  }
  const Shape shape{factors.size()};
  return cast_on_host({shape, std::move(factors)}, real);
}

}  // namespace

NonUniformTransform::NonUniformTransform(const CLapp& app, const NonUniformWork& work)
    : app_(app),
      work_(work),
      window_(std::max(work.tolerance, work.dtype == DType::complex64 ? least_single_tolerance : 0),
              work.image.rank()),
      chunk_(chunk_for(app, work)),
      spreader_(make_spreader()),
      pad_(spreader_.program.kernel("pad_images")),
      crop_(spreader_.program.kernel("crop_images")),
      interpolate_(spreader_.program.kernel("interpolate")),
      join_(spreader_.program.kernel("join_pieces")),
      grid_(grid_for(work.image, window_.width(), spreader_.tile)),
      grids_(grids_for(app, work, grid_, chunk_)),
      transform_(app, grids_.spec(), axes_of_grids(grid_.rank)),
      other_grids_(transform_.works_in_place() ? NDArray() : NDArray(grids_.spec())),
      corrections_(corrections_for(grid_, window_, real_of(work.dtype))) {
  for (std::size_t axis = 0; axis < 3; ++axis) {
    layout_.grid.at(axis) = as_int(grid_.cells.at(axis));
    layout_.image.at(axis) = as_int(grid_.image.at(axis));
    layout_.tiles.at(axis) = as_int(grid_.tiles(axis));
  }
  layout_.batch = as_long(work.batch);
  layout_.chunks = as_int(divide_up(work.batch, chunk_));
  layout_.volumes = layout_.chunks * as_int(work.frames);
  for (NDArray* const array : {&grids_, &other_grids_})
    static_cast<void>(array->buffer(app, Access::overwrite));
  corrections_.upload(app);
}

NonUniformTransform::Spreader NonUniformTransform::make_spreader() const {
  const DType real = real_of(work_.dtype);
  const std::size_t columns = window_.width() <= 8 ? 8 : 16;
  std::string coefficients;
  for (const double value : window_.polynomials(columns))
    coefficients += fmt::format("{:.17e}{},", value, real == DType::float32 ? "f" : "");
  return within_group_limit(app_, 64, [&](std::size_t limit) {
    const GridShape::Lengths tile = tile_for(app_, work_.image.rank(), limit);
    Defines defines{{"REAL", opencl_type(real)}, {"COEFFICIENTS", coefficients}};
    add_numbers(defines, {{"IS_CPU", is_cpu(app_)},
                          {"RANK", work_.image.rank()},
                          {"WIDTH", window_.width()},
                          {"DEGREE", window_.degree()},
                          {"POLYNOMIALS", columns},
                          {"CHUNK", chunk_},
                          {"CELL_LANES", 2 * chunk_},
                          {"TILE_X", tile[0]},
                          {"TILE_Y", tile[1]},
                          {"TILE_Z", tile[2]}});
    const Program program = app_.compile(
        "#include <ndcl/fft/grid_images.cl>\n#include <ndcl/fft/interpolate.cl>\n"
        "#include <ndcl/fft/spread.cl>\n",
        defines);
    const std::size_t group = is_cpu(app_) ? 1 : tile[0] * tile[1];
    return Spreader{program.kernel("spread"), in_groups(group, group), program, tile};
  });
}

void NonUniformTransform::set_trajectory(const NDArray& coordinates) {
  if (coordinates.shape()[1] > INT32_MAX)
    throw UsageError(fmt::format("nufft: a frame has at most {} samples", INT32_MAX));
  const SampleTables& tables =
      tables_.emplace(coordinates, grid_, real_of(work_.dtype),
                      tuned(app_, "nufft.piece", is_cpu(app_) ? 16384 : 512));
  layout_.samples = as_int(coordinates.shape()[1]);
  layout_.trajectories = as_int(coordinates.shape()[2]);
  layout_.pieces = as_int(tables.pieces.shape()[1]);
  layout_.joins = as_int(tables.joins.shape()[1]);
  layout_.slots = as_int(tables.slots);
  const auto [x, y, z] = grid_.tile;
  slots_ = NDArray({chunk_, x * y * z, tables.slots, grids_.shape()[4]}, work_.dtype);
}

void NonUniformTransform::move_rows(Kernel& kernel, const Stream& stream, const NDArray& from,
                                    NDArray& to, const GridShape::Lengths& lengths,
                                    cl_int first_volume) {
  const std::size_t rows = lengths[1] * lengths[2] * grids_.shape()[4];
  const std::size_t sharers = is_cpu(app_) ? 1 : round_up(divide_up(lengths[0], 4), warp_items);
  kernel.launch(stream, in_groups(rows * sharers, is_cpu(app_) ? 1 : 128, kernel), from,
                first_volume == 0 || &to == &grids_ ? overwrite(to) : Argument(to), layout_,
                first_volume, corrections_, sharers, rows);
}

void NonUniformTransform::interpolate(const Stream& stream, const NDArray& grids, NDArray& samples,
                                      cl_int first_volume) {
  const SampleTables& tables = tables_.value();
  const std::size_t run = is_cpu(app_) ? 1024 : 1;
  const std::size_t parts = is_cpu(app_) ? 1 : divide_up(chunk_, 2);
  const std::size_t group =
      is_cpu(app_) ? 1 : std::min<std::size_t>(128, interpolate_.max_work_group_size());
  const std::size_t items = round_up(divide_up(layout_.samples, run) * parts, group);
  interpolate_.launch(stream, {Shape{items, grids.shape()[4]}, Shape{group, 1}}, grids,
                      first_volume == 0 ? overwrite(samples) : Argument(samples), layout_,
                      first_volume, tables.corners, tables.offsets, tables.order, run);
}

void NonUniformTransform::spread(const Stream& stream, const NDArray& samples,
                                 cl_int first_volume) {
  const SampleTables& tables = tables_.value();
  const auto in_tiles = [&](std::size_t count, std::size_t group) {
    return Grid(Shape{count * group, grids_.shape()[4]}, Shape{group, 1});
  };
  const std::size_t group = spreader_.grid.global.count();
  spreader_.kernel.launch(stream, in_tiles(layout_.pieces, group), samples, overwrite(grids_),
                          layout_, first_volume, tables.corners, tables.offsets, tables.order,
                          tables.members, tables.pieces, overwrite(slots_));
  if (layout_.joins == 0) return;
  join_.launch(stream, in_tiles(layout_.joins, std::min(group, join_.max_work_group_size())),
               slots_, grids_, layout_, first_volume, tables.joins);
}

NDArray& NonUniformTransform::transformed(const Stream& stream, bool is_inverse) {
  NDArray& result = transform_.works_in_place() ? grids_ : other_grids_;
  is_inverse ? transform_.inverse(stream, grids_, result)
             : transform_.forward(stream, grids_, result);
  return result;
}

void NonUniformTransform::forward(const Stream& stream, const NDArray& images, NDArray& samples) {
  for (cl_int first = 0; first < layout_.volumes; first += as_int(grids_.shape()[4])) {
    move_rows(pad_, stream, images, grids_, grid_.cells, first);
    interpolate(stream, transformed(stream, false), samples, first);
  }
}

void NonUniformTransform::adjoint(const Stream& stream, const NDArray& samples, NDArray& images) {
  for (cl_int first = 0; first < layout_.volumes; first += as_int(grids_.shape()[4])) {
    spread(stream, samples, first);
    move_rows(crop_, stream, transformed(stream, true), images, grid_.image, first);
  }
}

void NonUniformTransform::sum_neighbours(const Stream& stream, const NDArray& samples,
                                         NDArray& sums) {
  for (cl_int first = 0; first < layout_.volumes; first += as_int(grids_.shape()[4])) {
    spread(stream, samples, first);
    interpolate(stream, grids_, sums, first);
  }
}

double NonUniformTransform::density_unit() const {
  double unit = 1;
  for (std::size_t axis = 0; axis < grid_.rank; ++axis) {
    unit *= static_cast<double>(grid_.cells.at(axis)) / static_cast<double>(grid_.image.at(axis)) /
            std::pow(window_.spectrum(0), 2);
  }
  return unit;
}

std::size_t NonUniformTransform::scratch_bytes() const {
  return grids_.bytes() + other_grids_.bytes() + transform_.scratch_bytes() + corrections_.bytes() +
         slots_.bytes() + (tables_ ? tables_->bytes() : 0);
}

}  // namespace ndcl::detail
