#pragma once

#include <optional>

#include "ndcl/engines/window.hpp"
#include "ndcl/process/step.hpp"

#pragma GCC visibility push(default)
namespace ndcl {

struct BilateralOptions {
  static constexpr auto step = "bilateral";
  static constexpr auto summary = "Gaussian smoothing among similar values, which keeps edges.";

  Lengths<double> sigma = 1.0;
  std::optional<double> range{};
  double truncate = 2;
  PerAxis<Border> border = Border::reflect;
  double cval = 0;
  NanPolicy nan = NanPolicy::propagate;
  Axes axes{};
  std::optional<Lengths<double>> fwhm{};

  void declare(Parameters& parameters);
};

/// Weighs each neighbour by Gaussians of its distance and of its difference from the centre.
class Bilateral final : public Step<BilateralOptions, Bilateral> {
 public:
  using Step::Step;

  [[nodiscard]] ArraySpec output(const ArraySpec& input) const override;
  [[nodiscard]] Reach reach(const ArraySpec& input, std::size_t axis) const override;

 private:
  void build(PlanBuilder& builder) const override;
};

}  // namespace ndcl
#pragma GCC visibility pop
