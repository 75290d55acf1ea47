#pragma once

#include <vector>

#include "ndcl/core/parameters.hpp"
#include "ndcl/ops/window.hpp"
#include "ndcl/process/process.hpp"

namespace ndcl {

/// A filter's window along one axis.
struct AxisWindow {
  std::size_t before = 0;
  std::size_t after = 0;
  Border border = Border::nearest;
  /// One for each place, in a weighted filter.
  std::vector<double> weights{};

  [[nodiscard]] std::size_t size() const { return before + 1 + after; }
  [[nodiscard]] bool filters() const { return size() > 1; }
};

/// One for each of the `Shape::max_rank` axes.
using Windows = std::vector<AxisWindow>;

/// From a step's `size` and `border`.
Windows box_windows(const Shape& shape, const PerAxis<int>& size, const PerAxis<Border>& border);

/// Gaussians that add up to 1, cut off at `truncate` times their sigma.
Windows gaussian_windows(const Shape& shape, const PerAxis<double>& sigma, double truncate,
                         const PerAxis<Border>& border);

/// Drops the places that a border which shrinks leaves out of every window.
void trim_to_shape(Windows& windows, const Shape& shape);

/// Whether any window meets a border that shrinks.
bool shrinks(const Windows& windows);

Reach reach_of(const AxisWindow& window);

}  // namespace ndcl
