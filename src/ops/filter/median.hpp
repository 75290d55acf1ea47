#pragma once

#include "engines/axis_window.hpp"
#include "ndcl/process/plan_builder.hpp"

namespace ndcl {

void add_median(PlanBuilder& builder, Windows windows, double cval, NanPolicy nan);

}  // namespace ndcl
