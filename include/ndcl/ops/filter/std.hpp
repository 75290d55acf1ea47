#pragma once

#include "ndcl/engines/window.hpp"
#include "ndcl/process/step.hpp"

#pragma GCC visibility push(default)
namespace ndcl {

struct StdOptions {
  static constexpr auto step = "std";
  static constexpr auto summary = "The standard deviation of a box, with n - 1 as the divisor.";

  Lengths<int> size = 3;
  PerAxis<Border> border = Border::reflect;
  double cval = 0;
  NanPolicy nan = NanPolicy::propagate;
  Axes axes{};

  void declare(Parameters& parameters);
};

/// The result has the real type of a mean. That of a single value is 0.
class Std final : public Step<StdOptions, Std> {
 public:
  using Step::Step;

  [[nodiscard]] ArraySpec output(const ArraySpec& input) const override;
  [[nodiscard]] Reach reach(const ArraySpec& input, std::size_t axis) const override;

 private:
  void build(PlanBuilder& builder) const override;
};

}  // namespace ndcl
#pragma GCC visibility pop
