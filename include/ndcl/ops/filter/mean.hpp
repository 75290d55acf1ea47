#pragma once

#include "ndcl/engines/window.hpp"
#include "ndcl/process/step.hpp"

#pragma GCC visibility push(default)
namespace ndcl {

struct MeanOptions {
  static constexpr auto step = "mean";
  static constexpr auto summary = "The mean of a box around each element.";

  Lengths<int> size = 3;
  PerAxis<Border> border = Border::shrink;
  double cval = 0;
  NanPolicy nan = NanPolicy::propagate;
  Axes axes{};

  void declare(Parameters& parameters);
};

/// The mean of a box around each element. Floating and complex types are kept; bool and integers of
/// up to 16 bits give float32, and wider ones float64.
class Mean final : public Step<MeanOptions, Mean> {
 public:
  using Step::Step;

  [[nodiscard]] ArraySpec output(const ArraySpec& input) const override;
  [[nodiscard]] Reach reach(const ArraySpec& input, std::size_t axis) const override;

 private:
  void build(PlanBuilder& builder) const override;
};

}  // namespace ndcl
#pragma GCC visibility pop
