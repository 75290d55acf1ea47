#pragma once

#include "ndcl/process/plan_builder.hpp"

namespace ndcl {

/// Gives the place of the first extreme in each row, as int64 of the shape `result`. The rows are
/// the real array's values in their order, and have at least `max_lanes` each. NaN is the extreme,
/// unless it is omitted; a row of nothing else then gives -1.
void add_extreme_places(PlanBuilder& builder, const Shape& result, bool is_maximum, bool omits_nan);

}  // namespace ndcl
