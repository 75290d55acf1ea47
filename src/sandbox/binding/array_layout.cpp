#include <algorithm>

#include "data/views.hpp"
#include "sandbox/binding/binding.hpp"

namespace ndcl::detail {
namespace {

NDArray permuted(const NDArray& array, const AxisOrder& order) {
  if (order.empty()) return Views::of(array);
  NDArray moved(reordered(array.shape(), order), array.dtype());
  std::ranges::copy(rearranged(array, order, moved.shape()).bytes(),
                    moved.overwrite<std::byte>().begin());
  return moved;
}

}  // namespace

ArraySpec ArrayLayout::stored(const ArraySpec& spec) const {
  return {order.empty() ? spec.shape : reordered(spec.shape, order),
          values == ImageValues::half ? DType::uint16 : spec.dtype};
}

NDArray ArrayLayout::encoded(const NDArray& array) const {
  return values == ImageValues::half ? to_half(permuted(array, order)) : permuted(array, order);
}

NDArray ArrayLayout::decoded(NDArray array, const Shape& shape) const {
  if (!order.empty()) array = permuted(array, back());
  if (values == ImageValues::half) array = from_half(array);
  array.reshape(shape);
  return array;
}

AxisOrder ArrayLayout::back() const {
  AxisOrder undone(order.size());
  for (std::size_t axis = 0; axis < order.size(); ++axis) undone[order[axis]] = axis;
  return undone;
}

}  // namespace ndcl::detail
