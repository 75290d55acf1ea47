#pragma once

#include <optional>

#include "ndcl/engines/window.hpp"
#include "ndcl/process/step.hpp"

#pragma GCC visibility push(default)
namespace ndcl {

struct GaussianOptions {
  static constexpr auto step = "gaussian";
  static constexpr auto summary = "Gaussian smoothing, or a derivative of it.";

  Lengths<double> sigma = 1.0;
  double truncate = 4;
  PerAxis<int> order = 0;
  PerAxis<Border> border = Border::reflect;
  double cval = 0;
  NanPolicy nan = NanPolicy::propagate;
  Axes axes{};
  std::optional<Lengths<double>> fwhm{};

  void declare(Parameters& parameters);
};

/// SciPy's gaussian_filter, with the result types of Mean. Where a border shrinks or NaNs are
/// omitted, the other weights are scaled to add up to 1.
class Gaussian final : public Step<GaussianOptions, Gaussian> {
 public:
  using Step::Step;

  [[nodiscard]] ArraySpec output(const ArraySpec& input) const override;
  [[nodiscard]] Reach reach(const ArraySpec& input, std::size_t axis) const override;

 private:
  void build(PlanBuilder& builder) const override;
};

}  // namespace ndcl
#pragma GCC visibility pop
