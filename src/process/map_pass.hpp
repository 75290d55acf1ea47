#pragma once

#include "ndcl/process/plan_builder.hpp"

namespace ndcl {

/// A pass that only applies its hooks, for pointwise steps with no filter beside them.
PlanBuilder::HookedPassMaker map_pass(const CLapp& app);

}  // namespace ndcl
