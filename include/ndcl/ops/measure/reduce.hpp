#pragma once

#include <optional>

#include "ndcl/engines/reduce.hpp"
#include "ndcl/process/step.hpp"

#pragma GCC visibility push(default)
namespace ndcl {

struct ReduceOptions {
  static constexpr auto step = "reduce";
  static constexpr auto summary =
      "One value for all the elements along some axes, which get the length 1.";

  std::optional<Reduction> op{};
  Axes axes{};
  NanPolicy nan = NanPolicy::propagate;

  void declare(Parameters& parameters);
};

/// See `reduced_spec` for the types.
class Reduce final : public Step<ReduceOptions, Reduce> {
 public:
  using Step::Step;

  [[nodiscard]] ArraySpec output(const ArraySpec& input) const override;
  [[nodiscard]] Reach reach(const ArraySpec& input, std::size_t axis) const override;

 private:
  [[nodiscard]] std::shared_ptr<const detail::SlabMerge> slab_merge(
      const ArraySpec& input) const override;
  void build(PlanBuilder& builder) const override;
};

}  // namespace ndcl
#pragma GCC visibility pop
