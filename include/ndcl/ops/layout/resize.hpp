#pragma once

#include <cstdint>

#include "ndcl/engines/interpolation.hpp"
#include "ndcl/process/step.hpp"

#pragma GCC visibility push(default)
namespace ndcl {

struct ResizeOptions {
  static constexpr auto step = "resize";
  static constexpr auto summary = "Resamples the same field of view to another shape.";

  PerAxis<std::int64_t> shape = 0;
  PerAxis<double> by = 1.0;
  Interpolation method = Interpolation::linear;
  Axes axes{};
  std::optional<bool> antialias{};

  void declare(Parameters& parameters);
};

/// Beyond its ends, the array is reflected.
class Resize final : public Step<ResizeOptions, Resize> {
 public:
  using Step::Step;

  [[nodiscard]] ArraySpec output(const ArraySpec& input) const override;
  [[nodiscard]] Reach reach(const ArraySpec& input, std::size_t axis) const override;
  [[nodiscard]] Geometry geometry(const ArraySpec& input, Geometry geometry) const override;

 private:
  void build(PlanBuilder& builder) const override;
};

}  // namespace ndcl
#pragma GCC visibility pop
