#pragma once

#include <functional>
#include <span>
#include <vector>

#include "fusion/fuser.hpp"

namespace ndcl::fusion {

/// Makes one launch of two, where a pass goes on from another's elements at their own indices, and
/// their engine has a kernel that does both. What lay between them becomes its middle hook.
std::vector<Launch> merge_passes(const Terms& terms, std::vector<Launch> launches,
                                 std::span<const TermId> wanted,
                                 const std::function<bool(TermId first, TermId second)>& can_merge);

}  // namespace ndcl::fusion
