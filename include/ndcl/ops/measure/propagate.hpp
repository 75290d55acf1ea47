#pragma once

#include "ndcl/ops/filter/footprint.hpp"
#include "ndcl/process/lengths.hpp"
#include "ndcl/process/step.hpp"

#pragma GCC visibility push(default)
namespace ndcl {

struct PropagateOptions {
  static constexpr auto step = "propagate";
  static constexpr auto summary = "Grows what is not 0 within a mask, and gives it as bool.";

  Operand mask{};
  int iterations = 0;
  Lengths<int> size = 3;
  Axes axes{};
  Footprint footprint = Footprint::cross;

  void declare(Parameters& parameters);
};

/// An iteration sets each element of the mask whose window has one that is set, as `Max` would.
/// What is set stays so, also outside the mask. The time goes by what changes, and not by the
/// iterations. A run may wait for the device.
class Propagate final : public Step<PropagateOptions, Propagate>, public detail::Piecewise {
 public:
  using Step::Step;

  [[nodiscard]] ArraySpec output(const ArraySpec& input) const override;
  [[nodiscard]] Reach reach(const ArraySpec& input, std::size_t axis) const override;

 private:
  bool run_in_batches(detail::Batches& batches) const override;
  void build(PlanBuilder& builder) const override;
};

}  // namespace ndcl
#pragma GCC visibility pop
