#pragma once

#include <string>
#include <vector>

#include "ndcl/process/plan_builder.hpp"
#include "ops/axis_window.hpp"

namespace ndcl {

/// A filter that is one window after another along each axis.
struct Separable {
  std::string name;
  /// One for each of the `Shape::max_rank` axes.
  std::vector<AxisWindow> windows;
  double cval = 0;
  NanPolicy nan = NanPolicy::propagate;
};

/// Adds the filter in as few passes as suit the device. The array must have a floating type.
void add_separable(PlanBuilder& builder, Separable filter);

}  // namespace ndcl
