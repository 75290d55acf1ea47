#pragma once

#include <vector>

#include "ndcl/core/shape.hpp"

// Labels, distances and floods by their definitions. No axes means all.

namespace ndcl::test {

struct Neighbours {
  Shape shape;
  std::vector<int> axes{};
  int connectivity = 1;

  /// In the order of memory.
  [[nodiscard]] std::vector<std::size_t> of(std::size_t index) const;
};

std::vector<int> labels_of(const Neighbours& neighbours, const std::vector<bool>& is_set);
std::vector<bool> without_holes(const Neighbours& neighbours, std::vector<bool> is_set);

/// An element of the mask is set once its window has one at any of the places. 0 rounds are all.
std::vector<bool> propagated(const Shape& shape, std::vector<bool> is_set,
                             const std::vector<bool>& mask, const Shape& window,
                             const std::vector<bool>& places, int rounds);

/// Those axes whose spacing is 0 lead nowhere.
std::vector<double> distances_of(const Shape& shape, const std::vector<bool>& is_set,
                                 const std::vector<double>& spacing);

std::vector<int> flooded(const Neighbours& neighbours, const std::vector<float>& heights,
                         std::vector<int> labels, const std::vector<bool>& mask);

}  // namespace ndcl::test
