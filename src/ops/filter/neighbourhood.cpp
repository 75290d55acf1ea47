#include "ops/filter/neighbourhood.hpp"

#include <fmt/format.h>

#include <numeric>

#include "core/axis_list.hpp"
#include "engines/stencil.hpp"
#include "ndcl/core/error.hpp"

namespace ndcl {
namespace {

bool is_in_ball(const Position& place, const Windows& windows) {
  double square = 0;
  for (std::size_t axis = 0; axis < place.size(); ++axis) {
    const AxisWindow& window = windows[axis];
    if (!window.filters()) continue;
    const double distance =
        (static_cast<double>(place[axis]) - static_cast<double>(window.size() - 1) / 2) /
        static_cast<double>(window.before);
    square += distance * distance;
  }
  // What lies on the surface counts, however it is rounded.
  return square <= 1 + 1e-12;
}

bool is_in_cross(const Position& place, const Windows& windows) {
  std::size_t off_centre = 0;
  for (std::size_t axis = 0; axis < place.size(); ++axis)
    off_centre += place[axis] != windows[axis].before ? 1 : 0;
  return off_centre <= 1;
}

/// Sets the windows' sizes too.
std::vector<Position> drawn_taps(std::string_view step, const Footprint& footprint,
                                 const Axes& listed, Windows& windows) {
  const Shape& own = footprint.shape();
  std::vector<std::size_t> axes = listed_axes(listed);
  if (axes.empty()) {
    axes.resize(own.rank());
    std::iota(axes.begin(), axes.end(), 0);
  }
  if (own.significant_rank() > axes.size()) {
    throw UsageError(fmt::format("{}: axes lists one for each axis of the footprint, which is {}",
                                 step, to_string(own)));
  }
  for (std::size_t i = 0; i < axes.size(); ++i) {
    windows[axes[i]].before = own[i] / 2;
    windows[axes[i]].after = (own[i] - 1) / 2;
  }
  std::vector<Position> taps;
  for (std::size_t index = 0; index < own.count(); ++index) {
    if (!footprint.places()[index]) continue;
    Position& tap = taps.emplace_back(Shape::max_rank);
    for (std::size_t i = 0; i < axes.size(); ++i) tap[axes[i]] = index / own.stride(i) % own[i];
  }
  return taps;
}

}  // namespace

Neighbourhood::Neighbourhood(std::string_view step, const Shape& shape, const PerAxis<int>& size,
                             const PerAxis<Border>& border, const Axes& axes,
                             const Footprint& footprint) {
  const Footprint::Kind kind = footprint.kind();
  if (kind == Footprint::drawn && size.values() != std::vector{3})
    throw UsageError(fmt::format("{}: an array as the footprint has its own size", step));
  windows = box_windows(shape, kind == Footprint::drawn ? 1 : size, border, axes);
  if (kind == Footprint::box) return;

  std::vector<Position> places;
  if (kind == Footprint::drawn) places = drawn_taps(step, footprint, axes, windows);
  complete(step, windows);
  const Shape box = window_shape(step, windows);
  for (std::size_t index = 0; kind != Footprint::drawn && index < box.count(); ++index) {
    Position place = box.position_of(index);
    if ((kind == Footprint::ball ? is_in_ball : is_in_cross)(place, windows))
      places.push_back(std::move(place));
  }
  if (places.empty()) throw UsageError(fmt::format("{}: the ball is empty; give odd sizes", step));
  if (places.size() < box.count()) taps = std::move(places);
}

Neighbourhood Neighbourhood::mirrored() const {
  Neighbourhood other = *this;
  for (AxisWindow& window : other.windows) std::swap(window.before, window.after);
  if (!other.taps) return other;
  for (Position& tap : *other.taps) {
    for (std::size_t axis = 0; axis < tap.size(); ++axis)
      tap[axis] = windows[axis].size() - 1 - tap[axis];
  }
  return other;
}

}  // namespace ndcl
