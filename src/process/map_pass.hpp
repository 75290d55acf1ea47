#pragma once

#include "process/planner.hpp"

namespace ndcl {

/// A pass that only applies its hooks, for pointwise steps with no filter beside them.
detail::PreparedPass make_map_pass(const CLapp& app, const detail::Hooks& hooks);

}  // namespace ndcl
