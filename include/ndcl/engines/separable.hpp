#pragma once

#include <string>

#include "ndcl/engines/window.hpp"
#include "ndcl/process/plan_builder.hpp"

#pragma GCC visibility push(default)
namespace ndcl {

/// How the values in a window become one.
enum class WindowRule {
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
  WindowRule rule;
  Windows windows;
  double cval = 0;
  NanPolicy nan = NanPolicy::propagate;
};

/// Adds the filter in as few passes as suit the device. The result of a sum has the type of a mean,
/// and an extreme keeps the array's. Throws UsageError unless each place of a weighted filter has a
/// weight, and for the extreme of complex values.
void add_separable(PlanBuilder& builder, Separable filter);

}  // namespace ndcl
#pragma GCC visibility pop
