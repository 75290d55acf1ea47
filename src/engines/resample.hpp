#pragma once

#include <vector>

#include "ndcl/engines/interpolation.hpp"
#include "ndcl/process/plan_builder.hpp"

namespace ndcl::detail {

/// An axis that gets another length over the same field of view.
struct NewLength {
  std::size_t axis;
  std::size_t length;
  /// Whether the method measures distances in new elements.
  bool widens;
};

/// Resamples a floating array along these axes, about in their order. The method is not `nearest`.
void add_resampling(PlanBuilder& builder, const std::vector<NewLength>& axes, Interpolation method);

}  // namespace ndcl::detail
