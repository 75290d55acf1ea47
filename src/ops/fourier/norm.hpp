#pragma once

#include <cmath>

#include "core/axis_list.hpp"
#include "fft/passes.hpp"
#include "ndcl/ops/fourier/fft.hpp"

namespace ndcl {

inline void declare_norm(Parameters& parameters, FftNorm& norm) {
  parameters.add("norm", norm,
                 "backward divides the inverse by the number of elements, forward divides the "
                 "transform, and ortho "
                 "both by its root.");
}

/// `shape` is that of the values, and not of half their spectrum.
inline detail::FourierPasses fourier_passes(std::string step, const Axes& listed,
                                            const Shape& shape, FftNorm norm, bool is_inverse) {
  detail::FourierPasses passes{std::move(step), chosen_axes(listed, shape)};
  double count = 1;
  for (const std::size_t axis : passes.axes) count *= static_cast<double>(shape[axis]);
  const bool divides = (norm == FftNorm::backward) == is_inverse;
  passes.scale = 1 / (norm == FftNorm::ortho ? std::sqrt(count) : divides ? count : 1);
  return passes;
}

}  // namespace ndcl
