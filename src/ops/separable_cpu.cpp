#include <algorithm>
#include <limits>

#include "core/arithmetic.hpp"
#include "ops/separable_pass.hpp"
#include "process/machine.hpp"

namespace ndcl {
namespace {

using Slot = SeparablePass::Slot;
using Tile = std::array<std::size_t, SeparablePass::slots>;

std::size_t halo(const SeparablePass& pass, Slot slot) {
  return pass.window[slot].size() - 1;
}

/// Vectors that one core needs for its rings.
std::size_t ring_vectors(const SeparablePass& pass, const Tile& tile) {
  const std::size_t row = divide_up(tile[Slot::X], pass.cpu_elements());
  return row * (halo(pass, Slot::Y) + tile[Slot::Y] * (halo(pass, Slot::Z) + tile[Slot::Z] * halo(pass, Slot::T)));
}

/// How many times a tile reads each element, its halo counted.
double overhead(const SeparablePass& pass, const Tile& tile) {
  double factor = 1;
  for (const Slot slot : {Slot::Y, Slot::Z, Slot::T}) {
    factor *= 1 + static_cast<double>(halo(pass, slot)) / static_cast<double>(tile[slot]);
  }
  return factor;
}

std::size_t tile_count(const SeparablePass& pass, const Tile& tile) {
  std::size_t count = pass.batch;
  for (std::size_t slot = 0; slot < SeparablePass::slots; ++slot) count *= divide_up(pass.length.at(slot), tile.at(slot));
  return count;
}

/// The tile with the least halo whose rings fit the cache.
Tile cache_tile(const CLapp& app, const SeparablePass& pass) {
  const std::size_t elements = pass.cpu_elements();
  const std::size_t budget = tuned(app, "separable.cpu.cache_kib", 512) * 1024 / cpu_vector_bytes;
  const std::size_t max_row = tuned(app, "separable.cpu.row_vectors", 64) * elements;
  const std::size_t max_plane = tuned(app, "separable.cpu.plane_vectors", 512);
  constexpr std::size_t max_march = std::size_t{1} << 16;

  Tile best{round_up(even_piece(pass.length[Slot::X], max_row), elements), 1, 1,
            even_piece(pass.length[Slot::T], max_march)};
  Tile tile = best;
  for (std::size_t y = 1; y <= pass.length[Slot::Y] && y * tile[Slot::X] <= max_plane * elements; ++y) {
    tile[Slot::Y] = even_piece(pass.length[Slot::Y], y);
    for (std::size_t z = 1; z <= std::min<std::size_t>(pass.length[Slot::Z], 256); ++z) {
      tile[Slot::Z] = even_piece(pass.length[Slot::Z], z);
      if (ring_vectors(pass, tile) > budget) break;
      if (overhead(pass, tile) <= overhead(pass, best)) best = tile;
    }
  }
  return best;
}

/// Cuts tiles further, where it costs least, until every core has several.
Tile shared_tile(const CLapp& app, const SeparablePass& pass) {
  Tile tile = cache_tile(app, pass);
  const std::size_t wanted = app.device().compute_units * tuned(app, "separable.cpu.tiles_per_core", 4);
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

}  // namespace

bool suits_cpu(const CLapp& app, const SeparablePass& pass) {
  // Against the halo that the array's own ends bring, which another pass would have as well.
  const double limit = static_cast<double>(tuned(app, "separable.cpu.overhead_percent", 200)) / 100;
  return overhead(pass, cache_tile(app, pass)) <= limit * overhead(pass, pass.length);
}

PassFunction make_cpu_pass(const CLapp& app, const SeparablePass& pass, const detail::Hooks& hooks) {
  const std::size_t elements = pass.cpu_elements();
  Defines defines = pass.defines(elements);
  add_window_defines(pass, defines);
  defines.emplace("ALIGNED", "0");
  detail::HookedKernel kernel(app, hooks, "ops/separable_cpu.cl", elements, defines);

  const Tile tile = shared_tile(app, pass);
  const std::size_t cores = std::min(app.device().compute_units, tile_count(pass, tile));
  // Besides the rings: the counts along X, and two staged rows with their margins and a spare vector.
  const std::size_t row = tile[Slot::X] / elements;
  const std::size_t margin = divide_up(pass.window[Slot::X].size(), elements);
  const std::size_t vectors = round_up(ring_vectors(pass, tile) + row + 2 * (row + 2 * margin), 64);
  NDArray scratch({elements * pass.channels(), vectors, cores}, real_of(pass.dtype));
  NDArray tickets({1}, DType::uint32);
  scratch.upload(app);
  tickets.upload(app);

  return PlanBuilder::share(
      [kernel = std::move(kernel), scratch = std::move(scratch), tickets = std::move(tickets),
       argument = PassArgument(pass, tile), cval = detail::typed_number(pass.dtype, pass.cval),
       grid = Grid{cores, 1}, vectors, streams = hooks.output().bytes() >= streaming_bytes](
          const Stream& stream, const NDArray& input, NDArray& output) mutable {
        kernel.launch(stream, grid, {input, overwrite(output), argument, cval, scratch, vectors, tickets, streams});
      });
}

}  // namespace ndcl
