#pragma once

#include "ndcl/ops/reduce.hpp"
#include "ndcl/process/plan_builder.hpp"
#include "process/combination.hpp"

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

/// Of an array that is cut into slabs along those axes.
Moments moments_in_slabs(const ArraySpec& input, const std::vector<int>& axes, NanPolicy nan,
                         const detail::Summarise& summarise);

}  // namespace ndcl
