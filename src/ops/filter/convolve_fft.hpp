#pragma once

#include <functional>
#include <string>

#include "ndcl/engines/window.hpp"
#include "ndcl/process/pipeline.hpp"
#include "ndcl/process/plan_builder.hpp"

namespace ndcl {

/// The weighted sum of windows, as a product of spectra.
struct FftWeighting {
  /// In the precision of `x`.
  [[nodiscard]] Array operator()(const Array& x, const Array& weights) const;

  /// Whether the direct sum takes so much longer that looking at the values pays.
  [[nodiscard]] bool pays(PlanBuilder& builder) const;

  /// Adds a pass that looks at the values of each run, and takes the fastest method that is as good
  /// as the `direct` one. That reads its weights as @weights.
  void add_where_safe(PlanBuilder& builder, const Pipeline& weights, const Process& direct) const;

  std::string name;
  Windows windows;
  double cval;
  /// Lays the weights along the data's axes, in the order of a window's places.
  std::function<Array(const Array&)> placed;
};

}  // namespace ndcl
