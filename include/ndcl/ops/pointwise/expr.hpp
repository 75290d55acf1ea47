#pragma once

#include <map>
#include <string>

#include "ndcl/process/pointwise_step.hpp"

#pragma GCC visibility push(default)
namespace ndcl {

struct ExprOptions {
  static constexpr auto step = "expr";
  static constexpr auto summary = "An OpenCL C expression in x.";

  std::string code{};
  /// Further variables of the code.
  std::map<std::string, Operand> operands{};

  void declare(Parameters& parameters);
};

/// `x` and the result have the type of a mean, in double precision if an array among the
/// operands asks for that, and numbers such as 0.5 have the precision of `x`.
/// Complex values follow complex arithmetic; see docs/filters.md. Code that does not compile throws
/// BuildError when it is planned.
class Expr final : public PointwiseStep<ExprOptions, Expr> {
 public:
  using PointwiseStep::PointwiseStep;

 private:
  [[nodiscard]] Pointwise function(const ArraySpec& input) const override;
};

}  // namespace ndcl
#pragma GCC visibility pop
