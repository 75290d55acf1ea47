#include "ops/filter/median_tiles.hpp"

#include <bit>

#include "engines/stencil_tiles.hpp"
#include "process/long_launch.hpp"
#include "process/machine.hpp"
#include "process/vector.hpp"

namespace ndcl {
namespace {

detail::HookedKernel tile_kernel(const CLapp& app, const detail::Hooks& hooks,
                                 std::string_view path, const StencilKernel& median,
                                 const StencilTiles& tiles, std::size_t elements) {
  Defines defines = tiles.defines();
  defines.merge(stencil_defines(app, median, hooks.input().shape.count()));
  return {app, hooks, path, elements, defines};
}

bool is_single_beyond(const StencilTiles& tiles, std::size_t axes) {
  return std::all_of(tiles.axes().begin() + static_cast<std::ptrdiff_t>(axes), tiles.axes().end(),
                     [](const WalkAxis& axis) { return axis.tile == 1; });
}

/// The host's side of kernels/ops/filter/median_ranks.cl.
struct Ranking {
  Ranking(const CLapp& app, const StencilTiles& tiles, DType dtype)
      : count(tiles.staged_rows() * tiles.span(0)),
        // Masks are read four words at a time.
        room(is_cpu(app) ? round_up(count, 128)
                         : std::max<std::size_t>(128, std::bit_ceil(count))) {
    const std::vector<WalkAxis>& axes = tiles.axes();
    std::size_t place_bits = 0;
    for (; window_axes < axes.size() && (window_axes < 2 || axes[window_axes].size > 1);
         ++window_axes) {
      positions += axes[window_axes].tile + 1;
      place_bits += std::bit_width(tiles.span(window_axes));
    }
    positions |= 1;
    entry = size_of(dtype) == 8                                       ? 16
            : size_of(dtype) <= 2 && place_bits <= 16 && !is_cpu(app) ? 4
                                                                      : 8;
    entry_bytes = entry * (is_cpu(app) ? 2 * room : with_gaps(room));
    mask_bytes = round_up(std::max(tiles.value_bytes(), mask_words() * sizeof(cl_uint)), 16);
    const std::size_t limit = is_cpu(app) ? app.device().local_memory_bytes - 1024 : tile_room(app);
    is_local = entry_bytes + mask_bytes + tiles.table_bytes() <= limit;
    if (!is_local) {
      entry_bytes = entry * (is_cpu(app) ? 2 * room : room);
      mask_bytes = mask_words() * sizeof(cl_uint);
      if (!is_cpu(app)) block = std::min(room, std::bit_floor(limit / with_gaps(32) * 32 / entry));
      groups =
          std::min(app.device().compute_units * (is_cpu(app) ? 1 : tuned(app, "median.groups", 3)),
                   std::min(app.device().memory_bytes / 32, std::size_t{1} << 30) /
                       (entry_bytes + mask_bytes));
    }
    fits = place_bits < 32 && is_single_beyond(tiles, window_axes) && (is_local || groups > 0);
  }

  /// See LOCAL_SLOT.
  static std::size_t with_gaps(std::size_t entries) { return entries + entries / 32; }
  [[nodiscard]] std::size_t mask_words() const { return room / 32 * positions; }

  std::size_t count;
  std::size_t room;
  std::size_t window_axes = 0;
  std::size_t positions = 0;
  std::size_t entry;
  /// Of a work group.
  std::size_t entry_bytes;
  std::size_t mask_bytes;
  bool is_local;
  /// Otherwise, so many work groups take all the tiles.
  std::size_t groups = 0;
  std::size_t block = 1;
  bool fits;
};

}  // namespace

bool add_median_by_ranks(PlanBuilder& builder, const StencilKernel& median) {
  const CLapp& app = builder.app();
  const DType dtype = median.output;
  const std::size_t elements = is_cpu(app) ? max_lanes : 1;
  const StencilTiles least(app, StencilLayout(builder, median.windows), dtype, elements, 1);
  // In the time that it takes to count the bits of one word for one window.
  const std::size_t sorting = tuned(
      app, "median.sorting_cost", is_cpu(app) ? 40 + 16 * size_of(dtype) : 16 + 8 * size_of(dtype));
  const std::size_t far_sorting = tuned(app, "median.far_sorting_cost", 2 * sorting);
  const auto tiles = least.cheapest([&](const StencilTiles& each) -> std::optional<double> {
    const Ranking ranking(app, each, dtype);
    if (!ranking.fits) return std::nullopt;
    const std::size_t entries = (ranking.count + 3 * ranking.room) / 4;
    const std::size_t words = each.strips() * each.width() * entries / 32;
    if (ranking.is_local) return static_cast<double>(4096 + entries * sorting + words);
    // Where memory allows few groups, the others' share falls to them.
    const double crowding = std::max(
        1.0, static_cast<double>(app.device().compute_units) / static_cast<double>(ranking.groups));
    return crowding *
           static_cast<double>(entries * far_sorting + 2 * words + 16 * ranking.mask_words());
  });
  if (!tiles) return false;

  const auto make = [median, tiles = *tiles, elements](const CLapp& own,
                                                       const detail::Hooks& hooks) {
    const Ranking ranking(own, tiles, median.output);
    StencilKernel stencil = median;
    add_numbers(stencil.defines, {{"WINDOW_AXES", ranking.window_axes},
                                  {"IS_LOCAL", ranking.is_local},
                                  {"ENTRY_BYTES", ranking.entry}});
    detail::HookedKernel kernel =
        tile_kernel(own, hooks, "ops/filter/median_ranks.cl", stencil, tiles, elements);
    const std::size_t group =
        is_cpu(own) ? 1 : std::bit_floor(std::min<std::size_t>(256, kernel.max_work_group_size()));
    const std::array argument{as_int(ranking.count), as_int(ranking.room),
                              as_int(ranking.positions), as_int(tiles.strips()),
                              as_int(ranking.block)};
    const auto pass = [&](const Grid& grid, auto... memory) {
      return std::move(kernel).into_pass(grid, axis_table(tiles.axes()), tiles.argument(), argument,
                                         detail::typed_number(median.output, median.cval),
                                         std::move(memory)...);
    };
    // Sorting, and counting the bits of each window's masks.
    const std::size_t each = (ranking.is_local ? 1000 : 4000) + tiles.strips() * tiles.width() / 2;
    const double operations =
        static_cast<double>(tiles.count() * ranking.room) * static_cast<double>(each);
    if (ranking.is_local)
      return pass(in_short_launches(own, in_groups(tiles.count() * group, group), operations),
                  cl::Local(ranking.mask_bytes), cl::Local(tiles.table_bytes()),
                  cl::Local(ranking.entry_bytes));
    const DType word = ranking.entry == 4 ? DType::uint32 : DType::int64;
    const std::size_t groups = std::min(ranking.groups, tiles.count());
    const std::size_t share = round_up(pieces_in_a_launch(own, tiles.count(), operations), groups);
    return pass(repeated(in_groups(groups * group, group), divide_up(tiles.count(), share)),
                tiles.count(), share, NDArray({ranking.mask_words(), groups}, DType::uint32),
                NDArray({ranking.entry_bytes / size_of(word), groups}, word),
                cl::Local(ranking.entry * Ranking::with_gaps(ranking.block)));
  };
  detail::StepBuilder::of(builder).add_hooked_pass(median.name, builder.spec(), make);
  return true;
}

bool add_median_by_histogram(PlanBuilder& builder, const StencilKernel& median) {
  const CLapp& app = builder.app();
  const DType dtype = median.output;
  if (!is_cpu(app) || size_of(dtype) > 1 ||
      window_shape(median.name, median.windows).count() > UINT16_MAX)
    return false;
  const StencilLayout layout(builder, median.windows);
  const std::vector<Position> lines = layout.lines();
  if (layout.depth() != layout.axes()[1].size) return false;

  const auto pitch_of = [](const StencilTiles& tiles) { return tiles.span(0) | 3; };
  const auto count_bytes = [=](const StencilTiles& tiles) {
    return (17 * sizeof(cl_ushort16) + 1) * pitch_of(tiles);
  };
  const std::size_t room =
      std::min(half_cache_kib(app) * 1024, app.device().local_memory_bytes - 1024);
  const auto tiles = StencilTiles(app, layout, dtype, max_lanes, 1)
                         .cheapest([&](const StencilTiles& each) -> std::optional<double> {
                           if (!is_single_beyond(each, 2) ||
                               each.value_bytes() + each.table_bytes() + count_bytes(each) > room)
                             return std::nullopt;
                           return static_cast<double>(
                               each.span(0) * (each.staged_rows() + 4 * each.strips() + 16));
                         });
  if (!tiles) return false;

  std::vector<double> offsets;
  offsets.reserve(lines.size());
  for (const Position& line : lines)
    offsets.push_back(static_cast<double>(layout.offset_of(line, tiles->strides())));
  const auto make = [=, tiles = *tiles](const CLapp& own, const detail::Hooks& hooks) {
    return tile_kernel(own, hooks, "ops/filter/median_histogram.cl", median, tiles, max_lanes)
        .into_pass(in_groups(tiles.count(), 1), axis_table(tiles.axes()), tiles.argument(),
                   detail::typed_number(dtype, median.cval), table_of(offsets, DType::int64),
                   offsets.size(), pitch_of(tiles), cl::Local(tiles.value_bytes()),
                   cl::Local(tiles.table_bytes()),
                   cl::Local(round_up(count_bytes(tiles), sizeof(cl_ushort16))));
  };
  detail::StepBuilder::of(builder).add_hooked_pass(median.name, builder.spec(), make);
  return true;
}

}  // namespace ndcl
