#include "ops/axis_window.hpp"

#include <algorithm>

namespace ndcl {

std::vector<AxisWindow> box_windows(const Shape& shape, const PerAxis<int>& size,
                                    const PerAxis<Border>& border) {
  const std::vector<int> sizes = size.resolve(shape, 1, "size");
  // One border also holds on an axis of length 1 that a list of sizes gives a window.
  const Border unlisted = border.values().empty() ? Border::nearest : border.values().back();
  const std::vector<Border> borders = border.resolve(shape, unlisted, "border");

  std::vector<AxisWindow> windows;
  for (std::size_t axis = 0; axis < Shape::max_rank; ++axis) {
    const auto length = static_cast<std::size_t>(sizes[axis]);
    windows.push_back({length / 2, (length - 1) / 2, borders[axis]});
  }
  return windows;
}

Reach reach_of(const AxisWindow& window) {
  // Mirrored at the end of the axis, the longer side of an even window lands on the shorter one.
  const bool folds = window.border == Border::mirror || window.border == Border::reflect;
  if (folds) return {std::max(window.before, window.after), std::max(window.before, window.after)};
  return {window.before, window.after, window.border == Border::wrap && window.filters()};
}

}  // namespace ndcl
