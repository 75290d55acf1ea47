#include "process/sweep_tiling.hpp"

#include "process/machine.hpp"

namespace ndcl::detail {
namespace {

using fusion::LineBuffers;
using fusion::ShiftGraph;

/// See MARGIN in kernels/process/sweep_cpu.cl.
constexpr std::size_t margin_bytes = 192;

class Tiler {
 public:
  Tiler(const CLapp& app, const ShiftGraph& graph, const LineBuffers& buffers,
        std::span<const std::size_t> sizes)
      : app_(app), graph_(graph), buffers_(buffers), sizes_(sizes) {}

  std::optional<SweepTiling> for_cpu() && {
    std::size_t bytes = 0;
    for (std::size_t id = 0; id < sizes_.size(); ++id)
      bytes += sizes_[id] * static_cast<std::size_t>(buffers_.rings[id].planes);
    // More rounds in a volume gain more than leaving the second-level cache loses.
    const std::size_t positions =
        tuned(app_, "sweep.cache_kib", 4 * half_cache_kib(app_)) * 1024 / bytes;
    const std::size_t widest = tuned(app_, "sweep.width", 2048);
    for (std::size_t most = widest; most >= widest / 16; most /= 2) {
      const std::size_t columns = even_piece(length(ShiftGraph::x), most);
      const std::size_t width = round_up(columns + halo(ShiftGraph::x), max_lanes);
      if (positions / width <= halo(ShiftGraph::y)) continue;
      const std::size_t rows =
          even_piece(length(ShiftGraph::y), positions / width - halo(ShiftGraph::y));
      const std::size_t height = rows + halo(ShiftGraph::y);
      SweepTiling tiling{
          .x_halo = static_cast<std::size_t>(buffers_.halo.before[ShiftGraph::x]),
          .elements = max_lanes,
          .groups = app_.device().compute_units,
          .scratch_bytes =
              round_up(bytes * (width * height + max_lanes) + 2 * margin_bytes * width, 4096)};
      // A stage skips the rows and the planes that no later one needs, and short rows stream badly.
      consider(tiling, columns, rows, width, height,
               (width + 2 * max_lanes) * (rows + halo(ShiftGraph::y) / 2), warm_up() / 2);
    }
    return best_;
  }

  std::optional<SweepTiling> for_gpu(std::size_t group_limit) && {
    const bool is_flat = length(ShiftGraph::y) == 1;
    SweepTiling tiling;
    tiling.elements = gpu_vector_bytes / std::max<std::size_t>(4, std::ranges::max(sizes_));
    tiling.rows = is_flat ? 1 : tuned(app_, "sweep.rows", 2);
    tiling.group = std::bit_floor(std::min(group_limit, is_flat ? tuned(app_, "sweep.row_group", 64)
                                                                : tuned(app_, "sweep.group", 256)));
    const auto [registers, local_bytes] = gpu_room(tiling);
    if (registers > tuned(app_, "sweep.registers", 64) * tiling.rows ||
        local_bytes > local_room(app_))
      return {};
    // A unit is taken to have 64 Ki registers, and an item to need about so many beside its rings.
    const std::size_t at_once =
        (64 << 10) / tiling.group / std::bit_ceil(registers + 40 * tiling.rows);
    tiling.groups = app_.device().compute_units *
                    tuned(app_, "sweep.groups", std::max<std::size_t>(1, at_once));
    tiling.x_halo =
        round_up(static_cast<std::size_t>(buffers_.halo.before[ShiftGraph::x]), tiling.elements);
    const std::size_t x_halos =
        tiling.x_halo +
        round_up(static_cast<std::size_t>(buffers_.halo.after[ShiftGraph::x]), tiling.elements);
    for (std::size_t width = is_flat ? tiling.group : 8; width <= tiling.group; ++width) {
      const std::size_t height = tiling.group / width * tiling.rows;
      if (width * tiling.elements <= x_halos || height <= halo(ShiftGraph::y)) continue;
      consider(tiling, width * tiling.elements - x_halos, height - halo(ShiftGraph::y), width,
               height, tiling.group * tiling.elements * tiling.rows, warm_up());
    }
    if (best_) best_->groups = count_tiles(best_->argument);
    return best_;
  }

 private:
  [[nodiscard]] std::size_t length(std::size_t axis) const {
    return static_cast<std::size_t>(graph_.lengths[axis]);
  }
  [[nodiscard]] std::size_t halo(std::size_t axis) const {
    return static_cast<std::size_t>(buffers_.halo.across(axis));
  }
  [[nodiscard]] std::size_t warm_up() const { return static_cast<std::size_t>(buffers_.warm_up); }

  static std::size_t count_tiles(const SweepTiling::Argument& own) {
    std::size_t count = static_cast<std::size_t>(own.stack);
    for (const cl_int tiles : own.tiles) count *= static_cast<std::size_t>(tiles);
    return count;
  }

  /// An item's registers and a group's local memory for the rings. A step uses up the oldest plane.
  [[nodiscard]] std::pair<std::size_t, std::size_t> gpu_room(const SweepTiling& tiling) const {
    const int columns = as_int(tiling.elements);
    const int rows = as_int(tiling.rows);
    std::size_t registers = 0;
    std::size_t local_bytes = 0;
    for (std::size_t id = 0; id < sizes_.size(); ++id) {
      const auto& [planes, sideways, age] = buffers_.rings[id];
      const int inner = std::max(0, columns - sideways.across(ShiftGraph::x)) *
                        std::max(0, rows - sideways.across(ShiftGraph::y));
      registers += divide_up(sizes_[id], 4) *
                   static_cast<std::size_t>(std::max(0, planes - 1) * columns * rows);
      local_bytes += sizes_[id] * tiling.group * static_cast<std::size_t>(columns * rows - inner);
    }
    return {registers, local_bytes};
  }

  /// Cuts z so that all of `tiling.groups` are busy, and keeps the tiling that ends the soonest.
  void consider(SweepTiling tiling, std::size_t columns, std::size_t rows, std::size_t width,
                std::size_t height, std::size_t plane_cost, std::size_t idle_steps) {
    const std::size_t x_tiles = divide_up(length(ShiftGraph::x), columns);
    const std::size_t y_tiles = divide_up(length(ShiftGraph::y), rows);
    const std::size_t towers = x_tiles * y_tiles * graph_.stack;
    const std::size_t fewest_waves = divide_up(towers, tiling.groups);
    for (std::size_t waves = fewest_waves; waves <= 4 * fewest_waves; waves += fewest_waves) {
      const std::size_t planes = divide_up(length(ShiftGraph::z), waves * tiling.groups / towers);
      const std::size_t z_tiles = divide_up(length(ShiftGraph::z), planes);
      tiling.overhead = static_cast<double>(round_up(towers * z_tiles, tiling.groups) * plane_cost *
                                            (planes + idle_steps)) /
                        static_cast<double>(length(ShiftGraph::x) * length(ShiftGraph::y) *
                                            length(ShiftGraph::z) * graph_.stack);
      if (best_ && best_->overhead <= tiling.overhead) continue;
      tiling.argument = {{as_int(length(ShiftGraph::x)), as_int(length(ShiftGraph::y)),
                          as_int(length(ShiftGraph::z))},
                         {as_int(columns), as_int(rows), as_int(planes)},
                         {as_int(x_tiles), as_int(y_tiles), as_int(z_tiles)},
                         as_int(graph_.stack),
                         as_int(width),
                         as_int(height)};
      best_ = tiling;
    }
  }

  const CLapp& app_;
  const ShiftGraph& graph_;
  const LineBuffers& buffers_;
  std::span<const std::size_t> sizes_;
  std::optional<SweepTiling> best_;
};

}  // namespace

std::optional<SweepTiling> tiling_for(const CLapp& app, const ShiftGraph& graph,
                                      const LineBuffers& buffers,
                                      std::span<const std::size_t> sizes, std::size_t group_limit) {
  for (std::size_t axis = 0; axis < ShiftGraph::rank; ++axis) {
    // A kernel wraps a position only once, and counts positions and tiles in 32 bits.
    const std::int64_t least = graph.wraps[axis] ? buffers.halo.across(axis) : 0;
    if (graph.lengths[axis] < least || graph.lengths[axis] > INT32_MAX / 4) return {};
  }
  if (graph.stack > 1 << 20) return {};
  Tiler tiler(app, graph, buffers, sizes);
  return is_cpu(app) ? std::move(tiler).for_cpu() : std::move(tiler).for_gpu(group_limit);
}

}  // namespace ndcl::detail
