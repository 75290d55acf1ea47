#include <algorithm>
#include <utility>

#include "core/arithmetic.hpp"
#include "engines/separable_pass.hpp"
#include "process/machine.hpp"
#include "process/vector.hpp"

namespace ndcl {
namespace {

using Slot = SeparablePass::Slot;
using Tile = std::array<std::size_t, SeparablePass::slots>;

struct CpuPass : SeparablePass {
  std::size_t elements;
};

/// The kernel's innermost loop runs along Y, so a pass that uses only T moves it there.
CpuPass with_rows(const CLapp& app, SeparablePass pass) {
  const auto is_used = [&](Slot slot) {
    return pass.length[slot] > 1 || pass.window[slot].filters();
  };
  if (!is_used(Slot::Y) && !is_used(Slot::Z)) {
    std::swap(pass.length[Slot::Y], pass.length[Slot::T]);
    std::swap(pass.window[Slot::Y], pass.window[Slot::T]);
  }
  return {pass, pass.cpu_elements(app)};
}

std::size_t halo(const CpuPass& pass, Slot slot) {
  return pass.window[slot].size() - 1;
}

/// Vectors that one core needs for its rings.
std::size_t ring_vectors(const CpuPass& pass, const Tile& tile) {
  const std::size_t plane = divide_up(tile[Slot::X], pass.elements) * tile[Slot::Y];
  return plane * (halo(pass, Slot::Z) + tile[Slot::Z] * halo(pass, Slot::T));
}

/// The work for each element, relative to a tile without edges. Besides its halo, a row costs about
/// as much as a vector to start, or four if it is cut, and a column about as much as a row.
double overhead(const CpuPass& pass, const Tile& tile) {
  const std::size_t row_start = pass.elements * (tile[Slot::X] < pass.length[Slot::X] ? 4 : 1);
  const Tile start{row_start, 1, 0, 0};
  double factor = 1;
  for (const Slot slot : {Slot::X, Slot::Y, Slot::Z, Slot::T}) {
    factor *=
        1 + static_cast<double>(halo(pass, slot) + start[slot]) / static_cast<double>(tile[slot]);
  }
  return factor;
}

std::size_t tile_count(const CpuPass& pass, const Tile& tile) {
  std::size_t count = pass.batch;
  for (std::size_t slot = 0; slot < SeparablePass::slots; ++slot)
    count *= divide_up(pass.length.at(slot), tile.at(slot));
  return count;
}

/// The tile with the least overhead whose planes and rings fit the caches.
Tile cache_tile(const CLapp& app, const CpuPass& pass) {
  const std::size_t elements = pass.elements;
  const std::size_t max_rings =
      pass.tuned(app, "cpu.cache_kib", half_cache_kib(app)) * 1024 / cpu_vector_bytes;
  const std::size_t max_plane =
      pass.tuned(app, "cpu.plane_vectors", 192) * std::max<std::size_t>(1, halo(pass, Slot::Y) / 2);
  constexpr std::size_t max_depth = 256;
  constexpr std::size_t max_march = std::size_t{1} << 16;
  const auto piece = [&](Slot slot, std::size_t longest) {
    return even_piece(pass.length[slot], longest);
  };

  Tile best{elements, 1, 1, piece(Slot::T, max_march)};
  for (std::size_t row = max_plane; row > 0; row /= 2) {
    Tile tile = best;
    tile[Slot::X] = round_up(piece(Slot::X, row * elements), elements);
    for (std::size_t y = 1;
         y <= std::min(pass.length[Slot::Y], max_plane * elements / tile[Slot::X]); ++y) {
      tile[Slot::Y] = piece(Slot::Y, y);
      for (std::size_t z = 1; z <= std::min(pass.length[Slot::Z], max_depth); ++z) {
        tile[Slot::Z] = piece(Slot::Z, z);
        if (ring_vectors(pass, tile) > max_rings) break;
        if (overhead(pass, tile) <= overhead(pass, best)) best = tile;
      }
    }
  }
  return best;
}

/// Cuts tiles further, where it costs least, until every core has several.
Tile shared_tile(const CLapp& app, const CpuPass& pass) {
  Tile tile = cache_tile(app, pass);
  const std::size_t wanted = app.device().compute_units * pass.tuned(app, "cpu.tiles_per_core", 4);
  while (tile_count(pass, tile) < wanted) {
    Tile best = tile;
    double least = 1.25 * overhead(pass, tile);
    for (const Slot slot : {Slot::Y, Slot::Z, Slot::T}) {
      Tile halved = tile;
      halved[slot] = divide_up(tile[slot], 2);
      if (halved == tile || overhead(pass, halved) > least) continue;
      least = overhead(pass, halved);
      best = halved;
    }
    if (best == tile) break;
    tile = best;
  }
  return tile;
}

/// Vectors of scratch for each core.
std::size_t scratch_vectors(const CpuPass& pass, const Tile& tile) {
  // Besides the rings: a staged and a finished plane, and the counts along X and Y.
  const std::size_t pitch = divide_up(tile[Slot::X] + halo(pass, Slot::X), pass.elements);
  return ring_vectors(pass, tile) + (2 * tile[Slot::Y] + halo(pass, Slot::Y) + 2) * pitch +
         tile[Slot::Y];
}

bool suits_cpu(const CLapp& app, const SeparablePass& given) {
  // Beyond that, a core runs out of registers, and a box is quicker in parts.
  const bool has_wide_registers = register_bytes(app) == cpu_vector_bytes;
  const std::size_t longest = given.is_weighted() ? (has_wide_registers ? 17 : 13)
                              : given.is_extreme() && !has_wide_registers ? 9
                                                                          : 13;
  if (!can_unroll(given, given.tuned(app, "cpu.max_unrolled", longest))) return false;
  // In a wide plane, whole rows are quicker than the columns of a tile.
  const bool is_plane = given.length[Slot::Y] * given.length[Slot::Z] == 1 &&
                        !given.window[Slot::Y].filters() && !given.window[Slot::Z].filters();
  if (is_plane && given.window[Slot::X].filters() && given.length[Slot::X] >= 1024) return false;
  // Such as the colours of a picture, which would leave most of a vector empty.
  if (!given.window[Slot::X].filters() &&
      given.whole_width < std::min(max_lanes, given.cpu_elements(app)))
    return false;
  // Against the overhead that the array's own ends bring, which other passes would have as well.
  const CpuPass pass = with_rows(app, given);
  const double limit = static_cast<double>(pass.tuned(app, "cpu.overhead_percent", 200)) / 100;
  return overhead(pass, cache_tile(app, pass)) <= limit * overhead(pass, pass.length);
}

detail::PreparedPass make_cpu_pass(const CLapp& app, const SeparablePass& given,
                                   const detail::Hooks& hooks) {
  const CpuPass pass = with_rows(app, given);
  const std::size_t elements = pass.elements;
  Defines defines = pass.defines(app, elements);
  add_window_defines(pass, defines);
  detail::HookedKernel kernel(app, hooks, "engines/separable_cpu.cl", elements, defines);

  const Tile tile = shared_tile(app, pass);
  const std::size_t cores = std::min(app.device().compute_units, tile_count(pass, tile));
  const std::size_t vectors = scratch_vectors(pass, tile);
  return std::move(kernel).into_pass(
      in_groups(cores, 1), PassArgument(pass, tile), detail::typed_number(pass.dtype, pass.cval),
      core_memory(pass.dtype, elements * pass.channels() * vectors, cores), vectors,
      NDArray({1}, DType::uint32), tile_count(pass, tile), may_stream(app, hooks.output()));
}

}  // namespace

const SeparableKernel cpu_tiles_kernel{suits_cpu, make_cpu_pass, true};

}  // namespace ndcl
