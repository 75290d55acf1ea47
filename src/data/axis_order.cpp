#include "data/axis_order.hpp"

#include <algorithm>

#include "data/axes.hpp"
#include "data/strided_copy.hpp"

namespace ndcl {

Values values_in(const NDArray& array) {
  return {array.spec(), array.read<std::byte>()};
}

std::optional<AxisOrder> order_by_role(const Shape& shape, const std::vector<Axis>& names,
                                       std::span<const Axis> roles) {
  AxisOrder order(roles.size(), no_axis);
  const auto place = [&](std::size_t axis, const auto& suits) {
    for (std::size_t slot = 0; slot < order.size(); ++slot) {
      if (order[slot] != no_axis || !suits(slot)) continue;
      order[slot] = axis;
      return true;
    }
    return false;
  };
  const auto is_placed = [&](std::size_t axis) { return std::ranges::count(order, axis) > 0; };

  for (std::size_t axis = 0; axis < names.size(); ++axis) {
    const Axis name = names[axis];
    if (name == Axis::unknown) continue;
    place(axis, [&](std::size_t slot) {
      return is_spatial(name) ? is_spatial(roles[slot]) : roles[slot] == name;
    });
  }
  for (std::size_t axis = 0; axis < shape.rank(); ++axis) {
    const bool is_named = axis < names.size() && names[axis] != Axis::unknown;
    if (is_placed(axis) || (is_named && shape[axis] == 1)) continue;
    const auto is_best = [&](std::size_t slot) {
      return is_named ? roles[slot] == Axis::unknown : slot == axis;
    };
    if (place(axis, is_best) || shape[axis] == 1) continue;
    if (!place(axis, [](std::size_t /*slot*/) { return true; })) return std::nullopt;
  }
  return order;
}

AxisOrder order_by_name(const std::vector<Axis>& from, const std::vector<Axis>& to) {
  AxisOrder order(to.size());
  std::ranges::transform(to, order.begin(), [&](Axis name) {
    return name == Axis::unknown ? no_axis : find_axis(from, name).value_or(no_axis);
  });
  return order;
}

Shape reordered(const Shape& shape, const AxisOrder& order) {
  std::vector<std::size_t> lengths(order.size());
  std::ranges::transform(order, lengths.begin(), [&](std::size_t axis) { return shape[axis]; });
  return Shape(lengths);
}

Values rearranged(const NDArray& array, const AxisOrder& order, const Shape& shape) {
  const ArraySpec spec{shape, array.dtype()};
  const std::size_t element = size_of(spec.dtype);
  std::vector<CopyAxis> axes;
  for (std::size_t slot = 0; slot < order.size(); ++slot) {
    const std::size_t axis = order[slot];
    axes.push_back({shape[slot],
                    array.shape()[axis] == 1 ? 0 : array.shape().stride(axis) * element,
                    shape.stride(slot) * element});
  }
  const auto stays = [](const CopyAxis& axis) { return axis.length == 1 || axis.from == axis.to; };
  if (shape.count() == 0 || std::ranges::all_of(axes, stays))
    return {spec, array.read<std::byte>()};

  NDArray moved(spec);
  copy_strided(array.read<std::byte>().data(), moved.overwrite<std::byte>().data(), axes, element);
  return values_in(moved);
}

}  // namespace ndcl
