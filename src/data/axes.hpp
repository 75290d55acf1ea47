#pragma once

#include "ndcl/data/geometry.hpp"

namespace ndcl {

/// Throws UsageError if a name other than `unknown` is used twice, or there are too many.
void check_axes(const std::vector<Axis>& axes);

}  // namespace ndcl
