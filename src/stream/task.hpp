#pragma once

#include <optional>

#include "io/arrangement.hpp"
#include "ndcl/process/pipeline.hpp"

namespace ndcl::detail {

/// How the place where an array is kept likes to be read or written.
struct Pattern {
  AxisOrder order{};
  /// What it costs to start on a range of neighbouring elements, as so many bytes more.
  std::size_t range_price = 0;

  bool operator==(const Pattern&) const = default;
};

/// One trip of an array through the devices.
struct Task {
  Pipeline steps;
  ArraySpec input;
  Pattern from;
  Pattern to;
  /// If any, the last step reduces these axes, and gives a result for each slab along them. It
  /// gets `neutral` for the elements that belong to other slabs.
  std::vector<std::size_t> summed{};
  double neutral = 0;

  [[nodiscard]] bool is_summed(std::size_t axis) const {
    return std::ranges::count(summed, axis) > 0;
  }

  /// The steps before a sum, or else all.
  [[nodiscard]] Pipeline head() const {
    return summed.empty() ? steps : steps.first(steps.size() - 1);
  }

  /// Whether both take the very same steps to the same kind of array.
  [[nodiscard]] bool has_work_of(const Task& other) const {
    if (input != other.input || steps.size() != other.steps.size()) return false;
    for (std::size_t index = 0; index < steps.size(); ++index) {
      if (&steps[index] != &other.steps[index]) return false;
    }
    return true;
  }

  /// `neutral` follows from the steps, and may be NaN.
  bool operator==(const Task& other) const {
    return has_work_of(other) &&
           std::tie(from, to, summed) == std::tie(other.from, other.to, other.summed);
  }
};

}  // namespace ndcl::detail
