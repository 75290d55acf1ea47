#pragma once

#include "ndcl/engines/reduce.hpp"

namespace ndcl {

/// What `reduce op=std` knows of the values along its axes. A mean that is rounded to their type
/// can be off by much of their spread, so it comes in two parts.
struct Moments {
  std::shared_ptr<const NDArray> mean{};
  std::shared_ptr<const NDArray> mean_rest{};
  /// In both parts of a complex value, or real.
  std::shared_ptr<const NDArray> deviation{};
};

/// Of the builder's array, which has a floating type, in one trip.
Moments moments_of(PlanBuilder& builder, const std::vector<int>& axes, NanPolicy nan);

}  // namespace ndcl
