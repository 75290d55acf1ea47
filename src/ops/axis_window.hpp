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

  [[nodiscard]] std::size_t size() const { return before + 1 + after; }
  [[nodiscard]] bool filters() const { return size() > 1; }
};

/// A window for each of the `Shape::max_rank` axes, from a step's `size` and `border`.
std::vector<AxisWindow> box_windows(const Shape& shape, const PerAxis<int>& size,
                                    const PerAxis<Border>& border);

Reach reach_of(const AxisWindow& window);

}  // namespace ndcl
