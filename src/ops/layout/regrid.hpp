#pragma once

#include <cmath>

#include "data/axes.hpp"

namespace ndcl {

/// Keeps a geometry true when element i of an axis comes to lie where first + step * i was.
inline void regrid(Geometry& geometry, std::size_t axis, double first, double step) {
  const double spacing = spacing_at(geometry, axis);
  const Axis name = name_at(geometry, axis);
  if (axis == 1 && (first != 0 || step != 1)) geometry.columns.clear();
  if (std::abs(step) != 1) {
    geometry.spacing.resize(std::max(geometry.spacing.size(), axis + 1), 1);
    geometry.spacing[axis] *= std::abs(step);
  }
  if (!geometry.orientation || !is_spatial(name)) return;
  auto& direction = geometry.orientation->directions.at(index_in_space(name));
  for (std::size_t i = 0; i < direction.size(); ++i) {
    geometry.orientation->origin.at(i) += first * spacing * direction.at(i);
    if (step < 0) direction.at(i) = -direction.at(i);
  }
}

}  // namespace ndcl
