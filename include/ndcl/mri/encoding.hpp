#pragma once

#include <memory>

#include "ndcl/solve/operator.hpp"

#pragma GCC visibility push(default)
namespace ndcl {

/// How an image becomes k-space: times each coil's map, summed over the sets of maps, through the
/// centred unitary Fourier transform, and times the mask.
///
/// Axes 0 to 2 are space, 3 counts coils, 4 sets of maps, and all later ones frames. The image has
/// one coil, and k-space one set. It is fastest if the mask does not vary along axis 0.
class Encoding final : public Operator {
 public:
  static constexpr std::size_t coil_axis = 3;
  static constexpr std::size_t set_axis = 4;
  static constexpr std::size_t first_frame_axis = 5;
  static constexpr std::size_t max_sets = 4;

  /// The maps have k-space's type, and the mask is bool. The mask may have the length 1 on any
  /// axis, and the maps on those of the frames. Throws UsageError.
  Encoding(const CLapp& app, const Shape& kspace, std::shared_ptr<const NDArray> maps,
           const NDArray& mask);
  Encoding(Encoding&&) noexcept;
  Encoding& operator=(Encoding&&) noexcept;
  ~Encoding() override;

 private:
  void apply_forward(const NDArray& x, NDArray& result) override;
  void apply_adjoint(const NDArray& y, NDArray& result) override;
  void apply_normal(const NDArray& x, NDArray& result) override;

  class Routes;
  std::unique_ptr<Routes> routes_;
};

}  // namespace ndcl
#pragma GCC visibility pop
