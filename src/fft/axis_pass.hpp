#pragma once

#include <string>

#include "fft/line_transform.hpp"
#include "ndcl/process/plan_builder.hpp"

namespace ndcl::detail {

/// The transform along one axis, as a pass with hooks. Two of them along the same lines share a
/// kernel, if only pointwise work lies between them.
struct AxisPass {
  /// For lines of that length in the builder's array, which has their type.
  static AxisPass of(const PlanBuilder& builder, std::size_t axis, std::size_t length,
                     Halving halving, Scaling scaling, bool is_centered = false);

  /// Whether the lines fit a tile, as they must.
  [[nodiscard]] bool fits(const CLapp& app) const { return LineTransform::fits(app, lines); }
  /// Writes at least so many of the first values of a line, and as few more as it can.
  void keep(std::size_t length);
  void add(PlanBuilder& builder, const std::string& name) const;

  std::size_t axis;
  Lines lines;
  Scaling scaling;
};

}  // namespace ndcl::detail
