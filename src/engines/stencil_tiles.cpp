#include "engines/stencil_tiles.hpp"

#include <algorithm>

#include "process/machine.hpp"
#include "process/vector.hpp"

namespace ndcl {

std::size_t tile_room(const CLapp& app) {
  return std::min(tuned(app, "stencil.gpu.tile_kib", 48) * 1024, local_room(app));
}

StencilTiles::StencilTiles(const CLapp& app, const StencilLayout& layout, DType dtype,
                           std::size_t elements, std::size_t rows)
    : is_cpu_(is_cpu(app)),
      cores_(app.device().compute_units * (is_cpu_ ? 1 : 2)),
      axes_(layout.axes()),
      dtype_(dtype),
      elements_(elements),
      rows_(rows),
      pack_(is_cpu_ ? elements : std::min<std::size_t>(8, gpu_vector_bytes / size_of(dtype))) {
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) axes_[axis].tile = unit(axis);
}

std::size_t StencilTiles::unit(std::size_t axis) const {
  return axis == 0 ? pack_ : axis == 1 ? rows_ : 1;
}

/// By a little, and so that the tiles on the axis are about equal.
bool StencilTiles::grow(std::size_t axis) {
  const std::size_t units = divide_up(axes_[axis].length, unit(axis));
  const std::size_t tiles = divide_up(units, axes_[axis].tile / unit(axis));
  if (tiles <= 1) return false;
  axes_[axis].tile = unit(axis) * divide_up(units, tiles - divide_up(tiles, 8));
  return true;
}

std::optional<StencilTiles> StencilTiles::cheapest(const Cost& cost) const {
  using Priced = std::pair<double, StencilTiles>;
  const auto keep_cheaper = [&](std::optional<Priced>& best, const StencilTiles& tiles) {
    const std::optional<double> each = cost(tiles);
    if (!each) return;
    // Some cores are idle while the last tiles finish.
    const double time = *each * static_cast<double>(tiles.count() + cores_);
    if (!best || time < best->first) best.emplace(time, tiles);
  };
  std::optional<Priced> best;
  std::optional<Priced> step;
  for (keep_cheaper(step, *this); step;) {
    const StencilTiles current = step->second;
    step.reset();
    keep_cheaper(best, current);
    for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
      if (StencilTiles larger = current; larger.grow(axis)) keep_cheaper(step, larger);
    }
  }
  return best ? std::optional(best->second) : std::nullopt;
}

std::size_t StencilTiles::count() const {
  std::size_t count = 1;
  for (const WalkAxis& axis : axes_) count *= divide_up(axis.length, axis.tile);
  return count;
}

std::size_t StencilTiles::strips() const {
  std::size_t rows = 1;
  for (std::size_t axis = 1; axis < axes_.size(); ++axis) rows *= axes_[axis].tile;
  return rows / rows_;
}

std::size_t StencilTiles::staged_rows() const {
  std::size_t rows = 1;
  for (std::size_t axis = 1; axis < axes_.size(); ++axis) rows *= span(axis);
  return rows;
}

std::size_t StencilTiles::lead() const {
  return round_up(axes_[0].before, pack_);
}

std::size_t StencilTiles::pitch() const {
  const std::size_t packs = divide_up(lead() + span(0) - axes_[0].before, pack_);
  // With an odd number, a column spreads over the sets of a CPU's cache.
  return (is_cpu_ ? packs | 1 : packs) * pack_;
}

std::vector<std::size_t> StencilTiles::strides() const {
  std::vector<std::size_t> strides{1, pitch()};
  for (std::size_t axis = 2; axis < axes_.size(); ++axis)
    strides.push_back(strides.back() * span(axis - 1));
  return strides;
}

std::size_t StencilTiles::table_bytes() const {
  return sizeof(cl_long) * (is_cpu_ ? axes_[0].size : staged_rows());
}

StencilTiles::Argument StencilTiles::argument() const {
  return {as_int(axes_.size()), as_int(pitch()), as_int(lead()), as_int(staged_rows())};
}

Defines StencilTiles::defines() const {
  const bool is_strided = axes_[0].stride != 1;
  const bool has_packs = !is_cpu_ && !is_strided && axes_[0].length % pack_ == 0;
  const std::size_t pack = has_packs ? pack_ : 1;
  const bool has_outside = std::ranges::any_of(axes_, [](const WalkAxis& axis) {
    return axis.border == Border::shrink || axis.border == Border::constant;
  });
  Defines defines = vector_defines(dtype_, elements_);
  add_numbers(defines, {{"ROWS", rows_},
                        {"PITCH", 0},
                        {"IS_STRIDED", is_strided},
                        {"HAS_OUTSIDE", has_outside},
                        {"PACK", pack},
                        {"LOAD_PACK", is_cpu_ ? elements_ : pack},
                        {"STAGED_LANES", pack * channels_of(dtype_)}});
  return defines;
}

}  // namespace ndcl
