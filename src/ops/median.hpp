#pragma once

#include "ndcl/process/plan_builder.hpp"
#include "ops/axis_window.hpp"

namespace ndcl {

void add_median(PlanBuilder& builder, Windows windows, double cval, NanPolicy nan);

}  // namespace ndcl
