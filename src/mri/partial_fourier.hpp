#pragma once

#include "mri/samples.hpp"

namespace ndcl::detail {

/// Cartesian k-space of which one side is missing along some axes.
struct PartialFourier {
  static std::optional<PartialFourier> of(const NDArray& mask);

  /// Fills in that side of complex images on the axes of an Encoding. It alternates between their
  /// acquired spectrum and the phase of its symmetric middle: Haacke, Lindskog and Lin, Journal of
  /// Magnetic Resonance 92 (1991), 126.
  [[nodiscard]] NDArray completed(const CLapp& app, const NDArray& images) const;

  /// Each has the length 1 on the axes that are whole.
  NDArray is_acquired;
  NDArray window;
};

}  // namespace ndcl::detail
