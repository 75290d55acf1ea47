#pragma once

#include "ndcl/ops/fourier/nufft.hpp"

// Trajectories as users have them, on the host.

namespace ndcl {

/// As float64, with the coordinates on axis 0. A complex array has x and y in each value, unless it
/// has three real rows, as BART's do. A third row of zeros is dropped. Throws UsageError for NaN.
NDArray coordinates_of(const NDArray& trajectory);

/// The largest magnitude on each axis.
std::vector<double> extents_of(const NDArray& coordinates);

/// To cycles per field of view. Throws UsageError for a point beyond the image's band.
void to_cycles(NDArray& coordinates, TrajectoryUnit unit, const Shape& image);

}  // namespace ndcl
