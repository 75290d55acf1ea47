#include "engines/walk.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"

namespace ndcl {
namespace {

bool copies(const WalkAxis& axis) {
  return axis.length == axis.source_length && axis.start == 0 && axis.step == 1 && axis.size == 1;
}

}  // namespace

std::vector<WalkAxis> copying_axes(const Shape& shape) {
  std::vector<WalkAxis> axes;
  axes.reserve(Shape::max_rank);
  for (std::size_t axis = 0; axis < Shape::max_rank; ++axis)
    axes.push_back({shape[axis], shape[axis], shape.stride(axis)});
  return axes;
}

Shape walked_shape(const std::vector<WalkAxis>& axes, std::size_t rank) {
  std::vector<std::size_t> lengths(axes.size());
  std::ranges::transform(axes, lengths.begin(), &WalkAxis::length);
  while (lengths.size() > rank && lengths.back() == 1) lengths.pop_back();
  return Shape(lengths);
}

Walk::Walk(const std::vector<WalkAxis>& axes, std::optional<std::size_t> row_axis) {
  std::size_t stride = 1;
  for (std::size_t i = 0; i < axes.size(); stride *= axes[i++].length) {
    const Axis axis{axes[i], stride, row_axis ? i == row_axis : axes[i].source_stride == 1};
    if (copies(axis) && axis.length == 1) continue;
    // Neighbours that are plain copies of neighbours become one.
    Axis* const last = axes_.empty() ? nullptr : &axes_.back();
    if (last != nullptr && copies(*last) && copies(axis) && !axis.has_rows &&
        axis.source_stride == last->source_stride * last->length) {
      last->source_length = last->length *= axis.length;
    } else {
      axes_.push_back(axis);
    }
  }
  axes_.resize(std::max<std::size_t>(2, axes_.size()));
  const auto rows = std::ranges::find(axes_.begin() + 1, axes_.end(), true, &Axis::has_rows);
  if (rows != axes_.end()) std::rotate(axes_.begin() + 1, rows, rows + 1);
}

std::size_t Walk::pieces(std::size_t width, std::size_t rows) const {
  std::size_t count = divide_up(axes_[0].length, width) * divide_up(axes_[1].length, rows);
  for (std::size_t i = 2; i < axes_.size(); ++i) count *= axes_[i].length;
  return count;
}

NDArray Walk::table() const {
  std::vector<std::int64_t> fields;
  const auto add = [&](auto... values) {
    (fields.push_back(static_cast<std::int64_t>(values)), ...);
  };
  for (const Axis& axis : axes_) {
    add(axis.length, axis.stride, axis.source_length, axis.source_stride, axis.start, axis.step,
        axis.border, axis.before, axis.size);
  }
  const Shape shape{fields.size()};
  return {shape, std::move(fields)};
}

}  // namespace ndcl
