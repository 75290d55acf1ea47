#include "io/memory_order.hpp"

#include <algorithm>
#include <cstring>

#include "data/views.hpp"
#include "io/ranges.hpp"

namespace ndcl {

MemoryOrder::MemoryOrder(const Shape& array, AxisOrder axes) {
  if (array.count() == 0 || moved_axes(array, axes).empty()) return;
  axes_ = std::move(axes);
  places_.resize(axes_.size());
  for (std::size_t place = 0; place < axes_.size(); ++place) places_.at(axes_[place]) = place;
}

ArraySpec MemoryOrder::of_values(const ArraySpec& array) const {
  return is_own() ? array : ArraySpec{reordered(array.shape, axes_), array.dtype};
}

AxisOrder MemoryOrder::of_values(const AxisOrder& file) const {
  if (is_own() || file.empty()) return is_own() ? file : places_;
  AxisOrder order(file.size());
  std::ranges::transform(file, order.begin(), [&](std::size_t axis) {
    return axis < places_.size() ? places_[axis] : no_axis;
  });
  return order;
}

ArraySpec MemoryOrder::of_array(const ArraySpec& values) const {
  return is_own() ? values : ArraySpec{reordered(values.shape, places_), values.dtype};
}

NDArray MemoryOrder::of_array(const NDArray& values) const {
  if (is_own()) return detail::Views::of(values);
  const ArraySpec spec = of_array(values.spec());
  const auto bytes = values.read<std::byte>();
  const auto copy = [&](std::size_t first, std::span<std::byte> into) {
    std::memcpy(into.data(), bytes.data() + first * size_of(spec.dtype), into.size());
  };
  return read_part(reading_ranges(spec, axes_, copy), {spec.shape}, spec.dtype);
}

}  // namespace ndcl
