#pragma once

#include "ndcl/engines/window.hpp"
#include "ndcl/process/array_step.hpp"

#pragma GCC visibility push(default)
namespace ndcl {

struct HessianOptions {
  static constexpr auto step = "hessian";
  static constexpr auto summary =
      "The eigenvalues of the smoothed values' second derivatives, largest first, on a new last "
      "axis.";

  Lengths<double> sigma = 1.0;
  PerAxis<Border> border = Border::constant;
  double cval = 0;
  Axes axes{};
  bool physical = false;
  /// Without values, it follows the array's.
  PerAxis<double> spacing = std::vector<double>();

  void declare(Parameters& parameters);
};

/// As scikit-image's hessian_matrix_eigvals of hessian_matrix: a Gaussian, and then central
/// differences twice, which are one-sided at the ends. The result has the type of a mean.
class Hessian final : public ArrayStep<HessianOptions, Hessian> {
 public:
  using ArrayStep::ArrayStep;

 private:
  [[nodiscard]] Array apply(const Array& input) const override;
};

}  // namespace ndcl
#pragma GCC visibility pop
