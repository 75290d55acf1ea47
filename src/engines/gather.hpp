#pragma once

#include "engines/walk.hpp"
#include "ndcl/engines/gather.hpp"

namespace ndcl {

/// With what only the engines need.
struct Gather {
  std::string name;
  std::vector<WalkAxis> axes;
  double cval = 0;
  /// OpenCL C for what lies beyond a border that shrinks.
  std::string missing = "0";
};

void add_gather(PlanBuilder& builder, const Gather& gather);

}  // namespace ndcl
