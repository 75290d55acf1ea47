#include "data/axis_order.hpp"

#include <algorithm>
#include <numeric>

#include "data/strided_copy.hpp"

namespace ndcl {

AxisOrder reversed_order(std::size_t rank) {
  AxisOrder order(rank);
  std::iota(order.rbegin(), order.rend(), 0);
  return order;
}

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
  const auto name_of_axis = [&](std::size_t axis) {
    return axis < names.size() ? names[axis] : Axis::unknown;
  };

  // By their names, so that the array's own order does not matter.
  AxisOrder axes(std::max(shape.rank(), names.size()));
  std::iota(axes.begin(), axes.end(), 0);
  std::ranges::stable_sort(axes, {}, name_of_axis);
  for (const std::size_t axis : axes) {
    if (const Axis name = name_of_axis(axis); name != Axis::unknown)
      place(axis, [&](std::size_t slot) { return roles[slot] == name; });
  }
  for (const std::size_t axis : axes) {
    const bool is_named = name_of_axis(axis) != Axis::unknown;
    if (axis >= shape.rank() || is_placed(axis) || (is_named && shape[axis] == 1)) continue;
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
