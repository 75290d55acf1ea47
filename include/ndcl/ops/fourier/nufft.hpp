#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "ndcl/process/step.hpp"

#pragma GCC visibility push(default)
namespace ndcl {

/// In which the image's band ends at n/2 cycles per field of view, at 0.5 per pixel, or at pi.
enum class TrajectoryUnit { fov, pixel, radian };
std::span<const std::string_view> names_of(TrajectoryUnit);

struct NufftOptions {
  static constexpr auto step = "nufft";
  static constexpr auto summary =
      "The Fourier transform of the first axes at the points of a trajectory, or its adjoint.";

  Operand trajectory{};
  TrajectoryUnit units = TrajectoryUnit::fov;
  bool adjoint = false;
  std::vector<int> shape{};
  double tolerance = 1e-4;

  void declare(Parameters& parameters);
};

/// Samples and readouts take the place of the image's axes. On whole numbers it equals a centred
/// unitary `Fft`. See also NufftOperator.
class Nufft final : public Step<NufftOptions, Nufft> {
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
