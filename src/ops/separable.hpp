#pragma once

#include <string>
#include <vector>

#include "ndcl/process/plan_builder.hpp"
#include "ops/axis_window.hpp"

namespace ndcl {

/// How the values in a window become one.
enum class Combining {
  mean,
  /// Weights that add up to 1, and are scaled to do so again where some are left out.
  weighted_mean,
  /// Any weights. A border that shrinks adds nothing, and no NaN may be omitted.
  weighted_sum,
  min,
  max
};

/// A filter that is one window after another along each axis.
struct Separable {
  std::string name;
  Combining combine;
  Windows windows;
  double cval = 0;
  NanPolicy nan = NanPolicy::propagate;
  /// How many kernels may be compiled for its windows. Further passes share one that takes any.
  std::size_t most_kernels = 4;
};

/// Adds the filter in as few passes as suit the device. Sums need an array of a floating type, and
/// extremes one of a real type.
void add_separable(PlanBuilder& builder, Separable filter);

}  // namespace ndcl
