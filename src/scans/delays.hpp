#pragma once

#include <array>
#include <optional>

#include "ndcl/data/kdata.hpp"

namespace ndcl::detail {

/// Gradient delays move a spoke with the direction n by S n, for a symmetric matrix S. These are
/// its xx, yy and xy, in cycles per field of view.
using Delays = std::array<double, 3>;

/// Unset unless the trajectory is spokes through the centre of a plane, and delays make their
/// samples agree much better. It must be float64.
std::optional<Delays> estimate_delays(const KData& kspace);

/// Moves the trajectory.
void apply_delays(KData& kspace, const Delays& delays);

}  // namespace ndcl::detail
