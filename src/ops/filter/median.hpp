#pragma once

#include "ndcl/process/plan_builder.hpp"
#include "ops/filter/neighbourhood.hpp"

namespace ndcl {

/// A median, or another percentile.
struct RankFilter {
  std::string name;
  Neighbourhood places;
  double percent;
  double cval;
  NanPolicy nan;
};

/// Throws UsageError if it cannot take the array.
void check_rank_filter(RankFilter filter, const ArraySpec& input);

void add_rank_filter(PlanBuilder& builder, RankFilter filter);

}  // namespace ndcl
