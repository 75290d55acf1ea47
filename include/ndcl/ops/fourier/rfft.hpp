#pragma once

#include <optional>

#include "ndcl/ops/fourier/fft.hpp"

#pragma GCC visibility push(default)
namespace ndcl {

struct RfftOptions {
  static constexpr auto step = "rfft";
  static constexpr auto summary =
      "The Fourier transform of real values, without the half that follows from the other.";

  Axes axes{};
  FftNorm norm = FftNorm::backward;

  void declare(Parameters& parameters);
};

/// Of the n frequencies on the first of the axes, it gives the first n/2 + 1.
class Rfft final : public Step<RfftOptions, Rfft> {
 public:
  using Step::Step;

  [[nodiscard]] ArraySpec output(const ArraySpec& input) const override;
  [[nodiscard]] Reach reach(const ArraySpec& input, std::size_t axis) const override;

 private:
  void build(PlanBuilder& builder) const override;
};

struct IrfftOptions {
  static constexpr auto step = "irfft";
  static constexpr auto summary = "The inverse of rfft.";

  Axes axes{};
  FftNorm norm = FftNorm::backward;
  std::optional<int> length{};

  void declare(Parameters& parameters);
};

/// As in NumPy, frequencies that `length` has no use for are dropped, and missing ones are 0.
class Irfft final : public Step<IrfftOptions, Irfft> {
 public:
  using Step::Step;

  [[nodiscard]] ArraySpec output(const ArraySpec& input) const override;
  [[nodiscard]] Reach reach(const ArraySpec& input, std::size_t axis) const override;

 private:
  void build(PlanBuilder& builder) const override;
};

}  // namespace ndcl
#pragma GCC visibility pop
