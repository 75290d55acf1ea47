#pragma once

#include <optional>

#include "ndcl/process/pointwise_step.hpp"

#pragma GCC visibility push(default)
namespace ndcl {

struct CastOptions {
  static constexpr auto step = "cast";
  static constexpr auto summary =
      "Converts to another type, rounding to the nearest and saturating.";

  std::optional<DType> to{};

  void declare(Parameters& parameters);
};

/// Halves round to even, NaN becomes the integer 0, and anything but 0 is true. Refuses to drop an
/// imaginary part.
class Cast final : public PointwiseStep<CastOptions, Cast> {
 public:
  using PointwiseStep::PointwiseStep;

 private:
  [[nodiscard]] Pointwise function(const ArraySpec& input) const override;
};

}  // namespace ndcl
#pragma GCC visibility pop
