#pragma once

#include <string>

#include "ndcl/process/pointwise_step.hpp"

namespace ndcl {

struct ExprOptions {
  static constexpr auto step = "expr";
  static constexpr auto summary = "An OpenCL C expression in x.";

  std::string code{};

  void declare(Parameters& parameters);
};

/// `x` and the result have the type of a mean, and numbers such as 0.5 have the precision of `x`.
/// Complex values follow complex arithmetic; see docs/filters.md. Code that does not compile throws
/// BuildError when it is planned.
class Expr final : public PointwiseStep<ExprOptions> {
 public:
  using PointwiseStep::PointwiseStep;

 private:
  [[nodiscard]] Pointwise function(const ArraySpec& input) const override;
};

}  // namespace ndcl
