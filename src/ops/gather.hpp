#pragma once

#include "ops/walk.hpp"

namespace ndcl {

struct Gather {
  std::string name;
  std::vector<WalkAxis> axes;
  double cval = 0;
  /// OpenCL C for what lies beyond a border that shrinks.
  std::string missing = "0";
};

/// Adds a pass that moves elements without changing them.
void add_gather(PlanBuilder& builder, const Gather& gather);

}  // namespace ndcl
