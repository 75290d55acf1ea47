#pragma once

#include <cmath>

#include "ndcl/data/geometry.hpp"

namespace ndcl {

/// Keeps a geometry true when element i of an axis comes to lie where first + step * i was.
inline void regrid(Geometry& geometry, std::size_t axis, double first, double step) {
  const double spacing = axis < geometry.spacing.size() ? geometry.spacing[axis] : 1;
  const Axis name = axis < geometry.axes.size() ? geometry.axes[axis] : Axis::unknown;
  if (std::abs(step) != 1) {
    geometry.spacing.resize(std::max(geometry.spacing.size(), axis + 1), 1);
    geometry.spacing[axis] *= std::abs(step);
  }
  if (!geometry.orientation || name < Axis::x || name > Axis::z) return;
  auto& direction =
      geometry.orientation->directions.at(static_cast<int>(name) - static_cast<int>(Axis::x));
  for (std::size_t i = 0; i < direction.size(); ++i) {
    geometry.orientation->origin.at(i) += first * spacing * direction.at(i);
    if (step < 0) direction.at(i) = -direction.at(i);
  }
}

}  // namespace ndcl
