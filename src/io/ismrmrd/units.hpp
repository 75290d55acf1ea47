#pragma once

#include <array>

#include "io/ismrmrd/header.hpp"

namespace ndcl {

/// What turns each coordinate of a trajectory into cycles per field of view of the wanted image.
/// The format leaves the unit open, so it is the one in which the trajectory, which reaches this
/// far along x and y, ends at the band of the header's matrix. Throws UsageError if there is none.
std::array<double, 3> factors_to_cycles(const ScanHeader& header,
                                        const std::array<double, 2>& reach);

}  // namespace ndcl
