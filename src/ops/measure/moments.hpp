#pragma once

#include "engines/moments.hpp"
#include "ndcl/ops/measure/reduce.hpp"
#include "process/slab_merge.hpp"

namespace ndcl {

/// Of an array that is cut into slabs along those axes.
Moments moments_in_slabs(const ArraySpec& input, const std::vector<int>& axes, NanPolicy nan,
                         const detail::Summarise& summarise);

}  // namespace ndcl
