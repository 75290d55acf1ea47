#pragma once

#include <memory>

#include "fft/non_uniform.hpp"
#include "mri/toeplitz.hpp"
#include "ndcl/solve/operator.hpp"

namespace ndcl::detail {

/// From each coil's images to their samples, times a factor for each.
class ScatteredTransform final : public Operator {
 public:
  /// `factors` has the shape of the scatter's areas. Both arrays are on the axes of an Encoding.
  ScatteredTransform(const CLapp& app, const ArraySpec& coil_images, const Scatter& scatter,
                     NDArray factors);

  /// Times the factors.
  [[nodiscard]] NDArray weighted(const NDArray& samples) const;

 private:
  void apply_forward(const NDArray& x, NDArray& result) override;
  void apply_adjoint(const NDArray& y, NDArray& result) override;

  NonUniformTransform transform_;
  NDArray factors_;
};

/// As Encoding, for samples on a trajectory, which it multiplies by `factors`.
class ScatteredEncoding final : public Operator {
 public:
  ScatteredEncoding(const CLapp& app, const ArraySpec& coil_images,
                    const std::shared_ptr<const NDArray>& maps,
                    std::shared_ptr<const Scatter> scatter, const NDArray& factors);

 private:
  void apply_forward(const NDArray& x, NDArray& result) override;
  void apply_adjoint(const NDArray& y, NDArray& result) override;
  void apply_normal(const NDArray& x, NDArray& result) override;

  ScatteredTransform& transform();

  Acquisition acquisition_;
  std::shared_ptr<const Scatter> scatter_;
  NDArray factors_;
  /// Each is made when it is needed.
  std::optional<ScatteredTransform> transform_;
  std::optional<LinePass> expand_;
  std::optional<LinePass> combine_;
  std::optional<std::unique_ptr<ToeplitzNormal>> normal_;
};

}  // namespace ndcl::detail
