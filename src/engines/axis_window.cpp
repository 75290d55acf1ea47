#include "engines/axis_window.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "ndcl/core/error.hpp"

namespace ndcl {

Windows box_windows(const Shape& shape, const PerAxis<int>& size, const PerAxis<Border>& border,
                    const Axes& axes) {
  const std::vector<int> sizes = size.resolve(shape, 1, "size", axes);
  // One border also holds on an axis of length 1 that a list of sizes gives a window.
  const Border unlisted = border.values().empty() ? Border::nearest : border.values().back();
  const std::vector<Border> borders = border.resolve(shape, unlisted, "border", axes);

  Windows windows;
  for (std::size_t axis = 0; axis < Shape::max_rank; ++axis) {
    const auto length = static_cast<std::size_t>(sizes[axis]);
    windows.push_back({length / 2, (length - 1) / 2, borders[axis]});
  }
  return windows;
}

Windows gaussian_windows(const Shape& shape, const PerAxis<double>& sigma, double truncate,
                         const PerAxis<Border>& border, const Axes& axes) {
  const std::vector<double> sigmas = sigma.resolve(shape, 0, "sigma", axes);
  Windows windows = box_windows(shape, 1, border, axes);
  for (std::size_t axis = 0; axis < Shape::max_rank; ++axis) {
    const double radius = std::floor(truncate * sigmas[axis] + 0.5);
    if (2 * radius + 1 > max_window) {
      throw UsageError(
          fmt::format("sigma={} with truncate={} needs a window of {}, and the longest is {}",
                      sigmas[axis], truncate, 2 * radius + 1, max_window));
    }
    AxisWindow& window = windows[axis];
    window.before = window.after = static_cast<std::size_t>(radius);
    for (std::size_t i = 0; i < window.size(); ++i) {
      const double distance = radius == 0 ? 0 : (static_cast<double>(i) - radius) / sigmas[axis];
      window.weights.push_back(std::exp(-distance * distance / 2));
    }
    const double total = std::accumulate(window.weights.begin(), window.weights.end(), 0.0);
    for (double& weight : window.weights) weight /= total;
  }
  return windows;
}

void complete(std::string_view step, Windows& windows) {
  const auto is_too_long = [](const AxisWindow& window) {
    return std::max({window.before, window.after, window.size()}) > max_window;
  };
  if (windows.size() > Shape::max_rank || std::ranges::any_of(windows, is_too_long)) {
    throw UsageError(fmt::format("{}: there may be {} windows, of up to {} places each", step,
                                 Shape::max_rank, max_window));
  }
  windows.resize(Shape::max_rank);
}

void trim_to_shape(Windows& windows, const Shape& shape) {
  for (std::size_t axis = 0; axis < Shape::max_rank; ++axis) {
    AxisWindow& window = windows[axis];
    if (window.border != Border::shrink || !window.weights.empty() || shape[axis] == 0) continue;
    window.before = std::min(window.before, shape[axis] - 1);
    window.after = std::min(window.after, shape[axis] - 1);
  }
}

bool shrinks(const Windows& windows) {
  return std::ranges::any_of(windows, [](const AxisWindow& window) {
    return window.filters() && window.border == Border::shrink;
  });
}

Reach reach_of(const AxisWindow& window) {
  // Mirrored at the end of the axis, the longer side of an even window lands on the shorter one.
  const bool folds = window.border == Border::mirror || window.border == Border::reflect;
  if (folds) return {std::max(window.before, window.after), std::max(window.before, window.after)};
  return {window.before, window.after, false, window.border == Border::wrap && window.filters()};
}

}  // namespace ndcl
