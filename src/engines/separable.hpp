#pragma once

#include "engines/axis_window.hpp"
#include "ndcl/engines/separable.hpp"

namespace ndcl {

/// How many kernels a step may compile for its windows. Further passes share one that takes any.
constexpr std::size_t most_window_kernels = 4;

void add_separable(PlanBuilder& builder, Separable filter, std::size_t most_kernels);

}  // namespace ndcl
