#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "data/axes.hpp"
#include "data/regrid.hpp"
#include "data/units.hpp"
#include "ndcl/core/error.hpp"
#include "ndcl/io/files.hpp"

namespace ndcl {
namespace {

std::vector<Axis> names_on(const Shape& shape, const std::vector<Axis>& given) {
  if (given.size() < long_axes(shape).size()) {
    throw UsageError(
        fmt::format("the axes have {} names, and the array is {}", given.size(), to_string(shape)));
  }
  std::vector<Axis> axes = on_long_axes(shape, given, Axis::unknown);
  check_axes(axes);
  return axes;
}

Unit unit_for(const Length& length, Axis axis) {
  const std::optional<Unit> unit = find_unit(!length.unit.empty() ? length.unit
                                             : axis == Axis::time ? "s"
                                                                  : "mm");
  if (!unit || !std::isfinite(length.value) || length.value < 0)
    throw UsageError(fmt::format("the spacing {} is no length", to_string(length)));
  if (unit->is_time ? is_spatial(axis) : axis == Axis::time) {
    throw UsageError(fmt::format("the spacing {} does not measure the axis {}", to_string(length),
                                 name_of(axis)));
  }
  return *unit;
}

/// Numbers without a unit say nothing beside those that have one.
template <class UnitName>
void adopt_unit(Geometry& geometry, UnitName unit) {
  constexpr bool is_time = std::same_as<UnitName, TimeUnit>;
  for (std::size_t axis = 0; axis < geometry.spacing.size(); ++axis) {
    const Axis name = name_at(geometry, axis);
    if (!spacing_unit(geometry, is_time) && (is_time ? name == Axis::time : is_spatial(name)))
      geometry.spacing[axis] = 0;
  }
  change_unit(geometry, unit);
}

void respace(Geometry& geometry, const Shape& shape, const std::vector<Length>& given) {
  const auto spacing = on_long_axes<std::optional<Length>>(shape, {given.begin(), given.end()}, {});
  if (spacing.size() > std::max({shape.rank(), geometry.axes.size(), std::size_t{3}})) {
    throw UsageError(fmt::format("the spacing has {} values, and the array is {}", given.size(),
                                 to_string(shape)));
  }
  const bool is_fine = std::ranges::any_of(given, [](const Length& length) {
    const std::optional<Unit> unit = find_unit(length.unit);
    return unit && !unit->is_time && unit->size < 1e-3;
  });
  adopt_unit(geometry, is_fine ? SpaceUnit::um : SpaceUnit::mm);
  geometry.spacing.resize(std::max(geometry.spacing.size(), spacing.size()));
  for (std::size_t axis = 0; axis < spacing.size(); ++axis) {
    const std::optional<Length>& length = spacing[axis];
    if (!length) continue;
    const Axis name = name_at(geometry, axis);
    const Unit unit = unit_for(*length, name);
    if (unit.is_time || (name == Axis::unknown && !find_axis(geometry.axes, Axis::time)))
      adopt_unit(geometry, TimeUnit::s);
    const bool is_measured =
        name == Axis::unknown || name == Axis::time || name == Axis::slice || is_spatial(name);
    geometry.spacing[axis] =
        is_measured
            ? length->value * (unit.size / spacing_unit(geometry, unit.is_time).value().size)
            : 0;
  }
}

}  // namespace

Geometry relabelled(Geometry geometry, const Shape& shape, const LoadOptions& options) {
  if (!options.axes.empty()) rename_axes(geometry, names_on(shape, options.axes));
  if (!options.spacing.empty()) respace(geometry, shape, options.spacing);
  return geometry;
}

}  // namespace ndcl
