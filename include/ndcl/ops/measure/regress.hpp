#pragma once

#include <optional>

#include "ndcl/process/array_step.hpp"

#pragma GCC visibility push(default)
namespace ndcl {

struct RegressOptions {
  static constexpr auto step = "regress";
  static constexpr auto summary =
      "Fits a linear model along time by least squares, and gives what it leaves.";

  Operand design{};
  Operand contrast{};
  bool intercept = true;
  bool keep_mean = false;
  std::optional<AxisName> axis{};

  void declare(Parameters& parameters);
};

/// The result has the type of a mean. In the place of time, the further result `betas` has the
/// regressors and `t` the contrasts. `t` is NaN where the model leaves nothing but rounding.
class Regress final : public detail::CompositeStep<RegressOptions, Regress> {
 public:
  using CompositeStep::CompositeStep;

 private:
  [[nodiscard]] std::optional<Array> expand(const Array& input,
                                            NamedArrays& results) const override;
};

}  // namespace ndcl
#pragma GCC visibility pop
