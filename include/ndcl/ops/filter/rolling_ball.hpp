#pragma once

#include "ndcl/process/step.hpp"

#pragma GCC visibility push(default)
namespace ndcl {

struct RollingBallOptions {
  static constexpr auto step = "rolling_ball";
  static constexpr auto summary =
      "The background: how high the top of a ball gets that rolls beneath the values.";

  double radius = 100;
  Axes axes{};

  void declare(Parameters& parameters);
};

/// As scikit-image's. The result has the input's type, and integers are rounded down. A NaN under
/// the ball makes it NaN.
class RollingBall final : public Step<RollingBallOptions, RollingBall> {
 public:
  using Step::Step;

  [[nodiscard]] ArraySpec output(const ArraySpec& input) const override;
  [[nodiscard]] Reach reach(const ArraySpec& input, std::size_t axis) const override;

 private:
  void build(PlanBuilder& builder) const override;
};

}  // namespace ndcl
#pragma GCC visibility pop
