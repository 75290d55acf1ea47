// The host's side of kernels/engines/lines_gpu.cl.

#include <bit>

#include "core/arithmetic.hpp"
#include "engines/separable_pass.hpp"
#include "process/long_launch.hpp"
#include "process/vector.hpp"

namespace ndcl {
namespace {

using Slot = SeparablePass::Slot;

constexpr std::size_t line_run = 8;

std::size_t line_group(const CLapp& app) {
  return tuned(app, "separable.lines.group", 128);
}

struct LinesArgument {
  cl_long inner, length, count;
  cl_int border, before, size, piece, lead, span;
};

/// What one work group takes on.
struct LineTile {
  std::size_t columns;
  std::size_t piece;
  std::size_t lead;
  std::size_t span;
  std::size_t bytes;
};

std::size_t line_elements(const CLapp& app, const SeparablePass& pass) {
  // Even a byte takes a whole register, unless it has a partner there.
  const std::size_t bytes =
      compares_pairs(app, pass.dtype) ? 2 : std::max<std::size_t>(4, pass.value_bytes());
  return std::max<std::size_t>(
      1, tuned(app, "separable.lines.vector_bytes", gpu_vector_bytes) / bytes);
}

/// Its piece is 0 if the window leaves no room for one.
LineTile tile_with(const CLapp& app, const SeparablePass& pass, std::size_t elements,
                   std::size_t columns) {
  const AxisWindow& window = pass.window[Slot::T];
  const bool is_along = pass.length[Slot::X] == 1;
  const std::size_t place_bytes = (columns * elements + (is_along ? 1 : 0)) * pass.value_bytes();
  const std::size_t lead = round_up(window.before, elements);
  const std::size_t halo = lead + round_up(window.after, elements);
  const std::size_t places = local_room(app, line_group(app)) / place_bytes;
  if (places < halo + line_run) return {};
  const std::size_t longest = std::min(
      places - halo,
      std::max(tuned(app, "separable.lines.vectors", pass.is_extreme() && !is_along ? 1024 : 2048) /
                   columns,
               2 * halo));
  const std::size_t piece =
      line_run * even_piece(divide_up(pass.length[Slot::T], line_run), longest / line_run);
  return {columns, piece, lead, piece + halo, (piece + halo) * place_bytes};
}

/// Short lines get more columns, to keep a group busy, and long windows fewer, to leave it room.
LineTile line_tile(const CLapp& app, const SeparablePass& pass, std::size_t elements,
                   std::size_t group) {
  const std::size_t length = pass.length[Slot::T];
  const std::size_t lines = pass.length[Slot::X] * pass.batch;
  std::size_t columns = std::max(tuned(app, "separable.lines.columns", 8),
                                 std::bit_floor(group / divide_up(length, line_run)));
  columns = std::min({columns, group, std::bit_ceil(divide_up(lines, elements))});
  const auto is_cramped = [&](const LineTile& tile) {
    return tile.piece < std::min(length, pass.window[Slot::T].size());
  };
  while (columns > 1 && is_cramped(tile_with(app, pass, elements, columns))) columns /= 2;
  return tile_with(app, pass, elements, columns);
}

bool suits_lines(const CLapp& app, const SeparablePass& pass) {
  return longest_kernel.suits(app, pass) && pass.longest_window() <= max_tiled_window &&
         tile_with(app, along_t(pass), line_elements(app, pass), 1).piece > 0;
}

detail::PreparedPass make_lines_pass(const CLapp& app, const SeparablePass& given,
                                     const detail::Hooks& hooks) {
  const SeparablePass pass = along_t(given);
  const AxisWindow& window = pass.window[Slot::T];
  const std::size_t inner = pass.length[Slot::X];
  const std::size_t length = pass.length[Slot::T];
  const std::size_t elements = line_elements(app, pass);

  struct Built {
    detail::HookedKernel kernel;
    Grid grid;
    LineTile tile;
  };
  Built built = within_group_limit(app, line_group(app), [&](std::size_t limit) {
    const std::size_t group = std::bit_floor(limit);
    const LineTile tile = line_tile(app, pass, elements, group);
    Defines defines = pass.defines(app, elements);
    defines.emplace("INDEX", index_type(app, hooks.input().shape.count() + tile.span * inner));
    add_numbers(defines, {{"RUN", line_run},
                          {"GROUP", group},
                          {"COLUMNS", tile.columns},
                          {"IS_ALONG", inner == 1},
                          {"IS_ALIGNED", (inner == 1 ? length : inner) % elements == 0}});
    const std::size_t groups =
        divide_up(inner * pass.batch, tile.columns * elements) * divide_up(length, tile.piece);
    return Built{{app, hooks, "engines/lines_gpu.cl", elements, defines},
                 in_groups(groups * group, group),
                 tile};
  });

  const LinesArgument lines{as_long(inner),
                            as_long(length),
                            as_long(inner * pass.batch),
                            static_cast<cl_int>(window.border),
                            as_int(window.before),
                            as_int(window.size()),
                            as_int(built.tile.piece),
                            as_int(built.tile.lead),
                            as_int(built.tile.span)};
  return std::move(built.kernel)
      .into_pass(in_short_launches(app, built.grid, pass.operations()), lines,
                 detail::typed_number(pass.dtype, pass.cval), weight_table(window, pass.dtype),
                 cl::Local(built.tile.bytes));
}

}  // namespace

const SeparableKernel gpu_lines_kernel{suits_lines, make_lines_pass};

}  // namespace ndcl
