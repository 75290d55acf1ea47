#include "scans/finishing.hpp"

#include <cmath>
#include <numeric>

#include "data/axes.hpp"
#include "ndcl/ops/layout/moves.hpp"

namespace ndcl::detail {

XData with_space_together(const CLapp& app, XData image) {
  const std::vector<Axis>& axes = image.geometry().axes;
  const std::optional<std::size_t> y = find_axis(axes, Axis::y);
  const std::optional<std::size_t> z = find_axis(axes, Axis::z);
  if (!y || !z || *z <= *y + 1) return image;
  std::vector<int> order(axes.size());
  std::iota(order.begin(), order.end(), 0);
  std::rotate(&order[*y + 1], &order[*z], order.data() + *z + 1);
  return Permute({order}).run(app, image);
}

XData as_scanned(const CLapp& app, XData image, const ScanDetails& details) {
  const Geometry& stated = details.geometry;
  const Shape shape = image.array().shape();
  Geometry geometry = image.geometry();
  std::vector<std::int64_t> starts(geometry.axes.size());
  std::vector<std::int64_t> lengths(geometry.axes.size());
  geometry.orientation = stated.orientation;
  geometry.space_unit = stated.space_unit;
  bool is_oversampled = false;
  for (std::size_t axis = 0; axis < geometry.axes.size(); ++axis) {
    const Axis name = geometry.axes[axis];
    const auto length = static_cast<double>(shape[axis]);
    const std::size_t own = find_axis(stated.axes, name).value_or(Shape::max_rank);
    const double spacing = spacing_at(stated, own) / (is_spatial(name) ? length : 1);
    if (!stated.spacing.empty())
      geometry.spacing.push_back(known_spacing(stated, own) ? spacing : 0);
    if (!is_spatial(name)) continue;
    for (std::size_t i = 0; geometry.orientation && i < 3; ++i) {
      geometry.orientation->origin.at(i) -=
          geometry.orientation->directions.at(index_in_space(name)).at(i) * spacing *
          std::floor(length / 2);
    }
    lengths[axis] = std::max<std::int64_t>(
        1, std::lround(length * details.wanted_share.at(index_in_space(name))));
    starts[axis] = static_cast<std::int64_t>(shape[axis]) / 2 - lengths[axis] / 2;
    is_oversampled = is_oversampled || std::cmp_less(lengths[axis], shape[axis]);
  }
  image.set_geometry(std::move(geometry));
  return is_oversampled ? Crop({.start = starts, .shape = lengths}).run(app, image)
                        : std::move(image);
}

}  // namespace ndcl::detail
