// Which stencils each frame of kernels/engines/stencil.cl takes, and how it shares them out.

#include "engines/stencil_pass.hpp"
#include "process/gather_pass.hpp"
#include "process/machine.hpp"
#include "process/vector.hpp"

namespace ndcl {
namespace {

/// At most, of a `piece_t`.
constexpr std::size_t strip_bytes = 7 * sizeof(cl_long);

std::size_t local_bytes(const StencilTiles& tiles) {
  return tiles.value_bytes() + tiles.table_bytes() + strip_bytes * tiles.strips();
}

std::size_t pieces_in(const StencilPass& pass, const StencilTiles& tiles) {
  return tiles.strips() * divide_up(tiles.width(), pass.elements);
}

std::size_t items_for(const StencilPass& pass, const StencilTiles& tiles) {
  return is_cpu(pass.app)
             ? 1
             : std::min(tuned(pass.app, "stencil.gpu.group", 256),
                        group_for(pass.app, pieces_in(pass, tiles), local_bytes(tiles)));
}

StencilTiles least_tiles(const StencilPass& pass) {
  return {pass.app, pass.layout, pass.dtype, pass.elements, pass.rows};
}

std::optional<StencilTiles> choose_tiles(const StencilPass& pass) {
  const CLapp& app = pass.app;
  const StencilTiles least = least_tiles(pass);
  const std::size_t room = is_cpu(app)
                               ? std::min(std::max(tuned(app, "stencil.cpu.cache_kib", 256) * 1024,
                                                   8 * local_bytes(least)),
                                          app.device().local_memory_bytes - 1024)
                               : tile_room(app);
  // A GPU's tables are in its constant memory, which may have only 64 KiB.
  if (!is_cpu(app) && pass.taps() * (size_of(pass.dtype) + sizeof(cl_long)) > 48 << 10)
    return std::nullopt;

  // In the time that it takes to stage an element.
  constexpr std::size_t tile_start = 4096;
  const std::size_t row_start = (is_cpu(app) ? 512 : 128) / size_of(pass.dtype);
  const std::size_t piece_time = pass.rows * pass.elements * (1 + pass.taps() / 4);
  auto tiles = least.cheapest([&](const StencilTiles& each) -> std::optional<double> {
    if (local_bytes(each) > room) return std::nullopt;
    const std::size_t staging = each.staged_rows() * (each.span(0) + row_start);
    return static_cast<double>(tile_start + staging +
                               round_up(pieces_in(pass, each), items_for(pass, each)) * piece_time);
  });
  // Too few items would leave a GPU waiting.
  if (tiles && !is_cpu(app) && pieces_in(pass, *tiles) < 2 * warp_items &&
      2 * local_bytes(*tiles) > room)
    tiles.reset();
  return tiles;
}

/// The axes, with what one item takes as their tiles, if a GPU's registers hold its windows.
std::optional<std::vector<WalkAxis>> choose_marching(const StencilPass& pass) {
  std::vector<WalkAxis> axes = pass.layout.axes();
  axes.resize(std::max<std::size_t>(5, axes.size()));
  const bool is_sparse = pass.stencil.taps.has_value();
  if (is_cpu(pass.app) || !pass.stencil.is_unrolled || !pass.is_light() || axes[0].stride != 1 ||
      (axes[3].size > 1 && !is_sparse) || axes[4].size > 1)
    return std::nullopt;
  const std::size_t pack = gpu_vector_bytes / size_of(pass.dtype);
  axes[0].tile = axes[0].length % pack == 0 ? pack : 1;
  const auto held_bytes = [&](std::size_t rows) {
    return (axes[0].tile + axes[0].size - 1) * (rows + axes[1].size - 1) * axes[2].size *
           size_of(pass.dtype);
  };
  const std::size_t room = tuned(pass.app, "stencil.gpu.held_bytes", 440);
  const bool is_volume = axes[2].size > 1 && axes[3].size == 1;
  axes[1].tile = tuned(pass.app, "stencil.gpu.rows",
                       axes[0].tile == 1 ? (axes[3].size > 1 ? 4 : 8) : (is_volume ? 4 : 2));
  while (axes[1].tile > 1 && held_bytes(axes[1].tile) > room) axes[1].tile /= 2;
  axes[2].tile = even_piece(axes[2].length, tuned(pass.app, "stencil.gpu.march", 32));
  if (held_bytes(axes[1].tile) > room) return std::nullopt;
  return axes;
}

void add_frame(PlanBuilder& builder, const StencilPass& pass, const Shape& shape,
               const auto& make) {
  detail::StepBuilder::of(builder).add_hooked_pass(
      pass.stencil.name, {shape, pass.stencil.output},
      [make](const CLapp& /*app*/, const detail::Hooks& hooks) { return make(hooks); });
}

}  // namespace

bool add_marching(PlanBuilder& builder, const StencilPass& pass) {
  const auto chosen = choose_marching(pass);
  if (!chosen) return false;
  add_frame(builder, pass, builder.spec().shape,
            [pass, axes = *chosen](const detail::Hooks& hooks) {
              const std::size_t pack = axes[0].tile;
              StencilPass::Setting setting{
                  StencilPass::Frame::marching, axes, {1}, least_tiles(pass).defines()};
              for (std::size_t axis = 0; axis + 1 < axes.size(); ++axis)
                setting.strides.push_back(setting.strides.back() *
                                          ((axis < 2 ? axes[axis].tile : 1) + axes[axis].size - 1));
              add_numbers(setting.defines, {{"ROWS", axes[1].tile},
                                            {"SPAN_X", axes[0].size},
                                            {"BEFORE_X", axes[0].before},
                                            {"SIZE_Y", axes[1].size},
                                            {"SIZE_Z", axes[2].size},
                                            {"SIZE_T", axes[3].size},
                                            {"AHEAD", tuned(pass.app, "stencil.gpu.ahead", 1)},
                                            {"STORE_PACK", pack}});
              const std::size_t sharers = even_piece(axes[0].length / pack, warp_items);
              std::size_t items = round_up(axes[0].length / pack, sharers);
              for (const WalkAxis& axis : std::span(axes).subspan(1))
                items *= divide_up(axis.length, axis.tile);
              return pass.prepare(
                  hooks, setting, [=](const auto& kernel) { return kernel.grid(items); },
                  axes.size(), sharers, detail::typed_number(pass.dtype, pass.stencil.cval));
            });
  return true;
}

bool add_tiled(PlanBuilder& builder, const StencilPass& pass) {
  const auto chosen = choose_tiles(pass);
  if (!chosen) return false;
  add_frame(
      builder, pass, builder.spec().shape, [pass, tiles = *chosen](const detail::Hooks& hooks) {
        const auto grid_for = [&](const auto& kernel) {
          const std::size_t group = std::min(items_for(pass, tiles), kernel.max_work_group_size());
          return in_groups(tiles.count() * group, group);
        };
        const bool streams =
            may_stream(pass.app, hooks.output()) && tiles.axes()[0].length % pass.elements == 0;
        return pass.prepare(
            hooks, {StencilPass::Frame::tiled, tiles.axes(), tiles.strides(), tiles.defines()},
            grid_for, tiles.argument(), tiles.strips(),
            detail::typed_number(pass.dtype, pass.stencil.cval), streams,
            cl::Local(tiles.value_bytes()), cl::Local(tiles.table_bytes()),
            cl::Local(strip_bytes * tiles.strips()));
      });
  return true;
}

void add_padded(PlanBuilder& builder, const StencilPass& pass) {
  const Shape shape = builder.spec().shape;
  // The copy has the layout's order of axes, and room for whole vectors and whole sets of rows.
  std::vector<WalkAxis> padding = pass.layout.axes();
  padding[0].length = round_up(padding[0].length, pass.elements);
  padding[1].length = round_up(padding[1].length, pass.rows);
  for (WalkAxis& axis : padding) axis.length += std::exchange(axis.size, 1) - 1;
  padding[0].length = round_up(padding[0].length, vector_elements(pass.app, size_of(pass.dtype)));
  const detail::GatherPass copy{padding, pass.stencil.cval, pass.stencil.missing};
  detail::StepBuilder::of(builder).add_hooked_pass(
      "border of " + pass.stencil.name, {walked_shape(padding, shape.rank()), pass.dtype},
      copy.maker(pass.dtype));

  add_frame(builder, pass, shape, [pass](const detail::Hooks& hooks) {
    StencilPass::Setting setting{
        StencilPass::Frame::padded, pass.layout.axes(), {}, least_tiles(pass).defines()};
    for (std::size_t number = 0; WalkAxis & axis : setting.axes) {
      axis.source_length = hooks.input().shape[number];
      axis.source_stride = setting.strides.emplace_back(hooks.input().shape.stride(number++));
      axis.start = 0;
    }
    const std::size_t width = is_cpu(pass.app) ? 1024 : pass.elements;
    const std::size_t items = count_pieces(setting.axes, width, pass.rows);
    return pass.prepare(
        hooks, setting, [=](const auto& kernel) { return kernel.grid(items); }, setting.axes.size(),
        width);
  });
}

}  // namespace ndcl
