#pragma once

#include "fft/non_uniform.hpp"
#include "ndcl/ops/fourier/nufft.hpp"

namespace ndcl {

/// What the step does to one array. Throws UsageError if the shapes do not fit.
struct NufftSetting {
  NufftSetting(const NufftOptions& options, const ArraySpec& input);

  /// The values of the step's trajectory, as the transform takes them.
  [[nodiscard]] NDArray coordinates(const NDArray& values) const;

  TrajectoryUnit unit;
  /// Of the coordinates.
  Shape trajectory;
  detail::NonUniformWork work;
  /// How many axes of the input and of the output come before those that are only carried along.
  std::size_t own_input_axes;
  std::size_t own_output_axes;
  Shape output;
};

}  // namespace ndcl
