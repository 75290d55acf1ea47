#include <fmt/format.h>

#include <cmath>

#include "data/axes.hpp"
#include "data/units.hpp"
#include "ndcl/core/error.hpp"
#include "ndcl/io/files.hpp"

namespace ndcl {
namespace {

void rename_axes(Geometry& geometry, const Shape& shape, const std::vector<Axis>& given) {
  if (given.size() < long_axes(shape).size()) {
    throw UsageError(
        fmt::format("the axes have {} names, and the array is {}", given.size(), to_string(shape)));
  }
  const std::vector<Axis> axes = on_long_axes(shape, given, Axis::unknown);
  check_axes(axes);
  // A spacing in space is none in time, and a direction belongs to its axis under any name.
  const std::optional<Orientation> old = geometry.orientation;
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    const Axis was = name_at(geometry, axis);
    if (axes[axis] == Axis::time && was != Axis::time) geometry.time_unit = TimeUnit::unknown;
    if (was == Axis::channel && axes[axis] != was) geometry.channels.clear();
    if (is_spatial(was) && axes[axis] != was) geometry.header = {};
    if (!is_spatial(axes[axis]) || was == Axis::unknown) continue;
    if (!is_spatial(was)) {
      geometry.space_unit = SpaceUnit::unknown;
      geometry.orientation.reset();
    } else if (old && geometry.orientation) {
      geometry.orientation->directions.at(index_in_space(axes[axis])) =
          old->directions.at(index_in_space(was));
    }
  }
  geometry.axes = axes;
}

Unit unit_for(const Length& length, Axis axis) {
  const std::optional<Unit> unit = find_unit(!length.unit.empty() ? length.unit
                                             : axis == Axis::time ? "s"
                                                                  : "mm");
  if (!unit || !std::isfinite(length.value) || length.value <= 0)
    throw UsageError(fmt::format("the spacing {} is no positive length", to_string(length)));
  if (unit->is_time ? is_spatial(axis) : axis == Axis::time) {
    throw UsageError(fmt::format("the spacing {} does not measure the axis {}", to_string(length),
                                 name_of(axis)));
  }
  return *unit;
}

void respace(Geometry& geometry, const Shape& shape, const std::vector<Length>& given) {
  const std::vector<Length> spacing = on_long_axes(shape, given, Length{1});
  if (spacing.size() > std::max({shape.rank(), geometry.axes.size(), std::size_t{3}})) {
    throw UsageError(fmt::format("the spacing has {} values, and the array is {}", given.size(),
                                 to_string(shape)));
  }
  const bool is_fine = std::ranges::any_of(spacing, [](const Length& length) {
    const std::optional<Unit> unit = find_unit(length.unit);
    return unit && !unit->is_time && unit->size < 1e-3;
  });
  change_unit(geometry, is_fine ? SpaceUnit::um : SpaceUnit::mm);
  geometry.spacing.resize(std::max(geometry.spacing.size(), spacing.size()), 1);
  for (std::size_t axis = 0; axis < spacing.size(); ++axis) {
    const Axis name = name_at(geometry, axis);
    const Unit unit = unit_for(spacing[axis], name);
    if (unit.is_time || name == Axis::unknown) change_unit(geometry, TimeUnit::s);
    const bool is_measured = name == Axis::unknown || name == Axis::time || is_spatial(name);
    geometry.spacing[axis] =
        spacing[axis].value *
        (is_measured ? unit.size / spacing_unit(geometry, unit.is_time).value().size : 1);
  }
}

}  // namespace

Geometry relabelled(Geometry geometry, const Shape& shape, const LoadOptions& options) {
  if (!options.axes.empty()) rename_axes(geometry, shape, options.axes);
  if (!options.spacing.empty()) respace(geometry, shape, options.spacing);
  return geometry;
}

}  // namespace ndcl
