#include "ndcl/data/xdata.hpp"

#include <fmt/format.h>

#include <cmath>

#include "data/axes.hpp"
#include "ndcl/core/error.hpp"

namespace ndcl {

XData::XData(NDArray array, Geometry geometry, std::string name)
    : array_(std::move(array)), name_(std::move(name)) {
  set_geometry(std::move(geometry));
}

void XData::set_geometry(Geometry geometry) {
  check_axes(geometry.axes);
  for (const double spacing : geometry.spacing) {
    if (!std::isfinite(spacing) || spacing < 0) {
      throw UsageError(
          fmt::format("a spacing must be positive, or 0 if it is unknown, not {}; a reversed axis "
                      "belongs in the orientation",
                      spacing));
    }
  }
  geometry_ = std::move(geometry);
}

std::size_t XData::length(Axis axis) const {
  return array_.shape()[find_axis(geometry_.axes, axis).value_or(Shape::max_rank)];
}

}  // namespace ndcl
