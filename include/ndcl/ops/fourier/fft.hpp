#pragma once

#include <array>
#include <span>
#include <string_view>

#include "ndcl/process/step.hpp"

#pragma GCC visibility push(default)
namespace ndcl {

enum class FftDirection { forward, inverse };

/// Which direction is divided by the number of elements; with `ortho`, both are by its root.
enum class FftNorm { backward, ortho, forward };
std::span<const std::string_view> names_of(FftNorm);

template <FftDirection Kind>
struct FourierOptions {
  static constexpr auto step = std::array{"fft", "ifft"}[static_cast<int>(Kind)];
  static constexpr auto summary =
      std::array{"The discrete Fourier transform.", "The inverse of fft."}[static_cast<int>(Kind)];

  Axes axes{};
  bool centered = false;
  FftNorm norm = FftNorm::backward;

  void declare(Parameters& parameters);
};

/// The result is complex, in the precision of a mean.
template <FftDirection Kind>
class Fourier final : public Step<FourierOptions<Kind>, Fourier<Kind>> {
 public:
  using Step<FourierOptions<Kind>, Fourier<Kind>>::Step;

  [[nodiscard]] ArraySpec output(const ArraySpec& input) const override;
  [[nodiscard]] Reach reach(const ArraySpec& input, std::size_t axis) const override;

 private:
  void build(PlanBuilder& builder) const override;
};

using Fft = Fourier<FftDirection::forward>;
using Ifft = Fourier<FftDirection::inverse>;

template <FftDirection Kind>
struct FourierShiftOptions {
  static constexpr auto step = std::array{"fftshift", "ifftshift"}[static_cast<int>(Kind)];
  static constexpr auto summary = std::array{"Moves the first element, frequency 0, to the centre.",
                                             "The inverse of fftshift."}[static_cast<int>(Kind)];

  Axes axes{};

  void declare(Parameters& parameters);
};

/// The centre of n elements is at n/2.
template <FftDirection Kind>
class FourierShift final : public Step<FourierShiftOptions<Kind>, FourierShift<Kind>> {
 public:
  using Step<FourierShiftOptions<Kind>, FourierShift<Kind>>::Step;

  [[nodiscard]] Reach reach(const ArraySpec& input, std::size_t axis) const override;

 private:
  void build(PlanBuilder& builder) const override;
};

using FftShift = FourierShift<FftDirection::forward>;
using IfftShift = FourierShift<FftDirection::inverse>;

}  // namespace ndcl
#pragma GCC visibility pop
