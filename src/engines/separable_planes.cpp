// The host's side of kernels/engines/planes_cpu.cl.

#include <bit>
#include <optional>
#include "core/arithmetic.hpp"
#include "engines/separable_pass.hpp"
#include "process/vector.hpp"

namespace ndcl {
namespace {

using Slot = SeparablePass::Slot;

constexpr std::size_t plane_run = 8;
constexpr std::size_t most_band = 64;
constexpr std::size_t most_row_stages = 5;
/// Below this width, the axes before the first window are taken as channels of its row.
constexpr std::size_t least_plane_width = 32;

/// A pass as step x width x between x height x batch, with windows along the width and the height.
struct Planes {
  std::size_t step, width, between, height, batch;
  AxisWindow x, y;
};

std::optional<Planes> planes_of(const SeparablePass& pass) {
  const auto& [x, y, z, t] = pass.length;
  const auto& [along_x, along_y, along_z, along_t] = pass.window;
  const bool is_narrow = !along_x.filters() && pass.whole_width < least_plane_width;
  if (along_z.filters() || (along_y.filters() && !is_narrow)) return std::nullopt;
  if (along_y.filters()) return Planes{x, y, z, t, pass.batch, along_y, along_t};
  if (is_narrow) return Planes{x, t, 1, pass.batch, 1, along_t, {}};
  return Planes{1, x, y * z, t, pass.batch, along_x, along_t};
}

/// How a row is filtered. Each stage makes a row of the scratch from taps in the earlier ones.
class RowStages {
 public:
  struct Stage {
    cl_int first, end, extra;
  };

  RowStages(const AxisWindow& window, bool is_extreme, std::size_t step, std::size_t pitch)
      : size_(window.size()), step_(step), pitch_(pitch) {
    if (!window.filters()) return;
    if (window.weights.empty()) {
      add_box(is_extreme);
      return;
    }
    for (std::size_t place = 0; place < size_; ++place) add_tap(0, place, window.weights[place]);
    end_stage(size_);
  }

  std::vector<Stage> stages;
  std::vector<cl_int> offsets;
  std::vector<double> weights;

 private:
  /// Level n has the boxes of 4^n places, and the window is laid out in those, the longest first.
  void add_box(bool may_overlap) {
    const auto weight = [&](std::size_t level) {
      return level == 0 ? 1 / static_cast<double>(std::bit_ceil(size_)) : 1;
    };
    std::size_t level = 0;
    std::size_t box = 1;
    for (; size_ > 8 * box; ++level, box *= 4) {
      for (std::size_t i = 0; i < 4; ++i) add_tap(level, i * box, weight(level));
      end_stage(4 * box);
    }
    for (std::size_t place = 0; place < size_; place += box) {
      for (; !may_overlap && place + box > size_; --level) box /= 4;
      add_tap(level, std::min(place, size_ - box), weight(level));
    }
    end_stage(size_);
  }

  void add_tap(std::size_t level, std::size_t place, double weight) {
    offsets.push_back(as_int(level * pitch_ + place * step_));
    weights.push_back(weight);
  }

  void end_stage(std::size_t covered) {
    stages.push_back({stages.empty() ? 0 : stages.back().end, as_int(offsets.size()),
                      as_int((size_ - covered) * step_)});
  }

  std::size_t size_;
  std::size_t step_;
  std::size_t pitch_;
};

struct PlanesArgument {
  struct Axis {
    Axis(std::size_t length, const AxisWindow& window, std::size_t tile)
        : length(as_long(length)),
          border(static_cast<cl_int>(window.border)),
          before(as_int(window.before)),
          size(as_int(window.size())),
          tile(as_int(tile)) {}

    cl_long length;
    cl_int border, before, size, tile;
  };

  Axis x, y;
  cl_long step, between;
  cl_int pitch, ring_pitch, ring_rows, band, stage_count;
  std::array<RowStages::Stage, most_row_stages> stages{};
};

struct PlaneTile {
  std::size_t width, height, count;
};

/// As wide as the cache has room for, and as high as leaves every core some tiles.
PlaneTile plane_tile(const CLapp& app, const Planes& planes, std::size_t column_bytes,
                     std::size_t unit) {
  const std::size_t row = planes.step * planes.width;
  const std::size_t room = tuned(app, "separable.planes.cache_kib", half_cache_kib(app)) * 1024;
  const std::size_t widest =
      std::min(room / column_bytes, tuned(app, "separable.planes.width", 2048));
  const std::size_t width =
      unit * even_piece(divide_up(row, unit), std::max<std::size_t>(1, widest / unit));
  const std::size_t strips = divide_up(row, width) * planes.between * planes.batch;

  const std::size_t cores = app.device().compute_units;
  const auto tile_for = [&](std::size_t pieces) {
    const std::size_t height =
        even_piece(planes.height, std::min<std::size_t>(divide_up(planes.height, pieces), 1 << 20));
    return PlaneTile{width, height, strips * divide_up(planes.height, height)};
  };
  // A core that starts late delays the end by part of a tile.
  const auto time_for = [&](const PlaneTile& tile) {
    return (4 * divide_up(tile.count, cores) + 1) * (tile.height + planes.y.size() / 2 + plane_run);
  };
  PlaneTile best = tile_for(1);
  for (std::size_t pieces = 2; pieces <= 4 * cores; ++pieces) {
    if (time_for(tile_for(pieces)) < time_for(best)) best = tile_for(pieces);
  }
  return best;
}

/// Whether the columns can have running sums in 32 bits, with nothing lost in them or in the rows'.
bool has_running_sums(const SeparablePass& pass, const Planes& planes) {
  const double row = pass.whole_bound * static_cast<double>(planes.x.size());
  return pass.rule == WindowRule::mean && !pass.counts() && planes.y.filters() && row > 0 &&
         row <= 0x1p24 && row * static_cast<double>(planes.y.size()) < 0x1p31;
}

bool suits_planes(const CLapp& /*app*/, const SeparablePass& pass) {
  return pass.longest_window() <= max_tiled_window && planes_of(pass);
}

detail::PreparedPass make_planes_pass(const CLapp& app, const SeparablePass& given,
                                      const detail::Hooks& hooks) {
  Planes planes = planes_of(given).value();
  for (AxisWindow* window : {&planes.x, &planes.y}) {
    if (!window->filters()) *window = {};
  }
  SeparablePass pass = given;
  pass.length[Slot::X] = planes.step * planes.width;
  const std::size_t elements = pass.cpu_elements(app, register_bytes(app));
  Defines defines = pass.defines(app, elements);
  const bool runs = has_running_sums(pass, planes);
  add_numbers(defines, {{"HAS_RUNNING_SUMS", runs},
                        {"RUN", plane_run},
                        {"MOST_BAND", most_band},
                        {"MOST_STAGES", most_row_stages}});
  detail::HookedKernel kernel(app, hooks, "engines/planes_cpu.cl", elements, defines);

  const std::size_t tall = planes.y.size() > 2 * plane_run ? 16 : plane_run;
  const std::size_t band =
      planes.y.filters() && !runs ? tuned(app, "separable.planes.band", tall) : 1;
  const std::size_t ring_rows = band + planes.y.size() - 1;
  const std::size_t unit = plane_run * elements;
  const PlaneTile tile = plane_tile(app, planes, (ring_rows + band) * pass.value_bytes(), unit);
  // With an odd number of cache lines from row to row, a column spreads over the cache's sets.
  const std::size_t line = cpu_vector_bytes / pass.value_bytes();
  const std::size_t ring_pitch = round_up(tile.width, 2 * line) + line;
  const std::size_t pitch =
      round_up(tile.width + (planes.x.size() - 1) * planes.step + unit, 2 * line) + line;

  const RowStages rows(planes.x, pass.is_extreme(), planes.step, pitch);
  PlanesArgument argument{{pass.length[Slot::X], planes.x, tile.width},
                          {planes.height, planes.y, tile.height},
                          as_long(planes.step),
                          as_long(planes.between),
                          as_int(pitch),
                          as_int(ring_pitch),
                          as_int(ring_rows),
                          as_int(band),
                          as_int(rows.stages.size())};
  std::ranges::copy(rows.stages, argument.stages.begin());
  // Twice round the ring, so that no window has to wrap.
  std::vector<cl_int> ring_offsets(2 * ring_rows);
  for (std::size_t row = 0; row < ring_offsets.size(); ++row)
    ring_offsets[row] = as_int(row % ring_rows * ring_pitch);

  const std::size_t cores = std::min(app.device().compute_units, tile.count);
  const std::size_t values =
      rows.stages.size() * pitch + (ring_rows + band + 2) * ring_pitch +
      line * divide_up((planes.x.size() - 1) * planes.step * sizeof(cl_long), cpu_vector_bytes);
  return std::move(kernel).into_pass(
      in_groups(cores, 1), argument, detail::typed_number(pass.dtype, pass.cval),
      int_table(rows.offsets), table_of(rows.weights, pass.dtype),
      int_table(std::move(ring_offsets)), weight_table(planes.x, pass.dtype),
      weight_table(planes.y, pass.dtype), core_memory(pass.dtype, values * pass.channels(), cores),
      values, NDArray({1}, DType::uint32), tile.count, may_stream(app, hooks.output()));
}

}  // namespace

const SeparableKernel cpu_planes_kernel{suits_planes, make_planes_pass};

}  // namespace ndcl
