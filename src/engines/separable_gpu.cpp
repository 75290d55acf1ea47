#include <fmt/format.h>

#include <algorithm>

#include "core/arithmetic.hpp"
#include "engines/separable_pass.hpp"
#include "ndcl/core/error.hpp"
#include "process/machine.hpp"
#include "process/vector.hpp"

namespace ndcl {
namespace {

using Slot = SeparablePass::Slot;

/// What one work item and one work group take on.
struct Tiling {
  std::size_t elements;
  std::size_t y;
  std::size_t z;
  std::size_t steps;
  std::size_t group;
};

/// Of a few sizes of work group, the one that whole rows fill best.
std::size_t group_for_rows(const CLapp& app, std::size_t vectors) {
  std::array<std::size_t, 4> groups{128, 96, 160, 192};
  for (std::size_t& group : groups) group = group_for(app, group);
  const auto waste = [vectors](std::size_t group) {
    return vectors > group ? 100 : 10 * (group % vectors) / group;
  };
  return *std::ranges::min_element(groups, {}, waste);
}

/// The fastest sizes on an H200, for tiles that have both Y and Z.
std::size_t square_tile_bytes(const SeparablePass& pass) {
  return pass.channels() > 1 ? 64 : pass.value_bytes() == sizeof(double) ? 128 : 112;
}

Tiling choose_tiling(const CLapp& app, const SeparablePass& pass, std::size_t widest_element,
                     std::size_t group_limit) {
  const std::size_t size_y = pass.window[Slot::Y].size();
  const std::size_t size_z = pass.window[Slot::Z].size();
  const std::size_t march_window = pass.window[Slot::T].size();
  // Even a byte takes a whole register.
  const std::size_t value_bytes = std::max<std::size_t>(4, pass.value_bytes());
  // Larger tiles read less of their neighbours' rows, until registers run short.
  const std::size_t tile_bytes = std::min(
      pass.tuned(app, "gpu.tile_bytes", size_z > 1 ? square_tile_bytes(pass) : 64),
      pass.tuned(app, "gpu.partial_bytes", 640) / std::max<std::size_t>(1, march_window - 1));

  Tiling tiling{};
  tiling.elements = std::max<std::size_t>(1, pass.tuned(app, "gpu.vector_bytes", gpu_vector_bytes) /
                                                 std::max(widest_element, value_bytes));
  const std::size_t least_rows =
      std::max<std::size_t>(1, (size_y - 1) * pass.tuned(app, "gpu.rows_per_halo", 2) / 2);
  while (tiling.elements > 1 && (pass.length[Slot::X] % tiling.elements != 0 ||
                                 tiling.elements * value_bytes * least_rows > tile_bytes)) {
    tiling.elements /= 2;
  }
  tiling.group = std::min(
      pass.tuned(app, "gpu.group", group_for_rows(app, pass.length[Slot::X] / tiling.elements)),
      group_limit);

  const std::size_t item_bytes =
      std::min(tile_bytes, app.device().local_memory_bytes / (tiling.group + 1));
  const std::size_t rows = std::max<std::size_t>(1, item_bytes / (tiling.elements * value_bytes));
  // Each row also takes a register for its offset, which tells where values are small.
  const std::size_t most_rows = pass.tuned(app, "gpu.most_rows", 10);
  const std::size_t side = rows >= 16 ? 4 : rows >= 4 ? 2 : 1;
  tiling.y = size_y > 1
                 ? std::min(pass.tuned(app, "gpu.y",
                                       size_z > 1 ? side : std::min({rows, 2 * size_y, most_rows})),
                            pass.length[Slot::Y])
                 : 1;
  tiling.z = size_z > 1
                 ? std::min(pass.tuned(app, "gpu.z", std::min<std::size_t>(rows / tiling.y, 7)),
                            pass.length[Slot::Z])
                 : 1;
  tiling.steps = size_y * size_z > 1
                     ? 1
                     : pass.tuned(app, "gpu.steps",
                                  std::min<std::size_t>(4, app.device().local_memory_bytes /
                                                               (tiling.group + 1) /
                                                               (tiling.elements * value_bytes)));
  return tiling;
}

struct TiledKernel {
  detail::HookedKernel kernel;
  Grid grid;
  PassArgument argument;
  std::size_t halo;
};

TiledKernel tiled_kernel(const CLapp& app, const SeparablePass& pass, const detail::Hooks& hooks,
                         const Tiling& tiling) {
  const std::size_t vectors = pass.length[Slot::X] / tiling.elements;
  const AxisWindow& along_x = pass.window[Slot::X];
  const std::size_t halo =
      vectors <= tiling.group ? 0
                              : divide_up(std::max(along_x.before, along_x.after), tiling.elements);
  if (tiling.group <= 2 * halo) {
    throw DeviceError(fmt::format(
        "{} allows work groups of only {} items, too few for a window of {}; choose another device",
        app.device().name, tiling.group, along_x.size()));
  }
  const std::size_t own_columns = even_piece(vectors, tiling.group - 2 * halo);
  const std::size_t columns = own_columns + 2 * halo;

  const std::size_t segments = divide_up(vectors, own_columns);
  const std::size_t tiles = divide_up(pass.length[Slot::Y], tiling.y) *
                            divide_up(pass.length[Slot::Z], tiling.z) * pass.batch;
  const std::size_t lead_in = std::max<std::size_t>(2, pass.window[Slot::T].size() - 1);
  const std::size_t march =
      even_piece(pass.length[Slot::T], lead_in * pass.tuned(app, "gpu.march", 10));
  const std::size_t groups =
      segments * divide_up(tiles * divide_up(pass.length[Slot::T], march), tiling.group / columns);

  Defines defines = pass.defines(app, tiling.elements);
  add_window_defines(pass, defines);
  defines.insert({{"INDEX", index_type(app, hooks.input().shape.count())},
                  {"SKIPS_ROWS",
                   detail::flag(pass.rule == WindowRule::mean || pass.has_border(Border::shrink) ||
                                pass.has_border(Border::constant))},
                  {"TILE_Y", std::to_string(tiling.y)},
                  {"TILE_Z", std::to_string(tiling.z)},
                  {"STEPS", std::to_string(tiling.steps)},
                  {"GROUP", std::to_string(tiling.group)},
                  {"AHEAD", std::to_string(pass.tuned(app, "gpu.ahead", 1))}});
  return {{app, hooks, "engines/separable_gpu.cl", tiling.elements, defines},
          in_groups(groups * tiling.group, tiling.group),
          {pass, {columns, tiling.y, tiling.z, march}},
          halo};
}

bool suits_gpu(const CLapp& app, const SeparablePass& pass) {
  // Unrolled windows are summed in order, which stays within the promised accuracy up to here.
  if (!can_unroll(pass, pass.tuned(app, "gpu.max_unrolled", pass.is_extreme() ? 17 : 25)))
    return false;
  const std::size_t across = pass.window[Slot::Y].size() * pass.window[Slot::Z].size();
  if (across == 1) return true;
  // A tile's rows and the march's partial results compete for registers. Rows of odd length move
  // without vectors, which leaves more registers and makes a further pass dearer.
  const bool has_room = !pass.window[Slot::X].filters() && pass.length[Slot::X] % 2 == 1 &&
                        pass.window[Slot::Z].size() == 1;
  const bool is_weighted_plane = pass.is_weighted() && !pass.window[Slot::Z].filters();
  return std::max(across, pass.window[Slot::T].size()) <= pass.tuned(app, "gpu.max_tile_window",
                                                                     has_room            ? 17
                                                                     : is_weighted_plane ? 11
                                                                                         : 9);
}

detail::PreparedPass make_gpu_pass(const CLapp& app, const SeparablePass& pass,
                                   const detail::Hooks& hooks) {
  TiledKernel tiled = within_group_limit(app, 256, [&](std::size_t limit) {
    return tiled_kernel(app, pass, hooks, choose_tiling(app, pass, hooks.widest_element(), limit));
  });
  return std::move(tiled.kernel)
      .into_pass(tiled.grid, tiled.argument, detail::typed_number(pass.dtype, pass.cval),
                 tiled.halo);
}

}  // namespace

const SeparableKernel gpu_tiles_kernel{suits_gpu, make_gpu_pass, true};

}  // namespace ndcl
