#pragma once

#include <array>
#include <optional>

#include "ndcl/engines/window.hpp"
#include "ndcl/process/operand.hpp"
#include "ndcl/process/step.hpp"

#pragma GCC visibility push(default)
namespace ndcl {

enum class WeightingKind { convolve, correlate };

/// With `fft` the time hardly grows with the window. But errors are then relative to the largest
/// value of the array, and a NaN spreads along all of the window's axes. `automatic` takes it
/// for large windows if the values make it as good as the direct sum.
enum class WeightingMethod { automatic, direct, fft };
std::span<const std::string_view> names_of(WeightingMethod);

template <WeightingKind Kind>
struct WeightingOptions {
  static constexpr auto step = std::array{"convolve", "correlate"}[static_cast<int>(Kind)];
  static constexpr auto summary =
      std::array{"Convolution with given weights.",
                 "The weighted sum of a window: convolution without mirroring the weights."}
          [static_cast<int>(Kind)];

  Operand weights{};
  std::optional<AxisName> axis{};
  PerAxis<Border> border = Border::reflect;
  double cval = 0;
  Axes axes{};
  WeightingMethod method = WeightingMethod::automatic;

  void declare(Parameters& parameters);
};

/// As in SciPy, so Correlate conjugates complex weights. A border that shrinks adds nothing. The
/// result has the type of a mean, made complex if the weights are.
template <WeightingKind Kind>
class Weighting final : public Step<WeightingOptions<Kind>, Weighting<Kind>> {
 public:
  using Step<WeightingOptions<Kind>, Weighting<Kind>>::Step;

  [[nodiscard]] ArraySpec output(const ArraySpec& input) const override;
  [[nodiscard]] Reach reach(const ArraySpec& input, std::size_t axis) const override;

 private:
  void build(PlanBuilder& builder) const override;
};

using Convolve = Weighting<WeightingKind::convolve>;
using Correlate = Weighting<WeightingKind::correlate>;

}  // namespace ndcl
#pragma GCC visibility pop
