#pragma once

#include <array>

#include "ndcl/engines/window.hpp"
#include "ndcl/process/step.hpp"

#pragma GCC visibility push(default)
namespace ndcl {

enum class DerivativeKind { gradient, laplace };

template <DerivativeKind Kind>
struct DerivativeOptions {
  static constexpr auto step = std::array{"gradient", "laplace"}[static_cast<int>(Kind)];
  static constexpr auto summary =
      std::array{"The magnitude of the gradient, from central differences.",
                 "The sum of the second differences."}[static_cast<int>(Kind)];

  Axes axes{};
  /// Without values, it follows the array's.
  PerAxis<double> spacing = std::vector<double>();
  PerAxis<Border> border = Border::reflect;
  double cval = 0;
  bool physical = false;

  void declare(Parameters& parameters);
};

/// Differences with the two neighbours on each axis. At a border that shrinks, a gradient is
/// one-sided and a Laplacian leaves the missing difference out.
template <DerivativeKind Kind>
class Derivative final : public Step<DerivativeOptions<Kind>, Derivative<Kind>> {
 public:
  using Step<DerivativeOptions<Kind>, Derivative<Kind>>::Step;

  [[nodiscard]] ArraySpec output(const ArraySpec& input) const override;
  [[nodiscard]] Reach reach(const ArraySpec& input, std::size_t axis) const override;

 private:
  void build(PlanBuilder& builder) const override;
};

using Gradient = Derivative<DerivativeKind::gradient>;
using Laplace = Derivative<DerivativeKind::laplace>;

}  // namespace ndcl
#pragma GCC visibility pop
