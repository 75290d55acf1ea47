#pragma once

#include "mri/samples.hpp"

namespace ndcl::detail {

/// Cartesian samples to calibrate on, if the data's own are not: the KData's separate scan, or the
/// middle of a grid that is fitted to samples on a trajectory.
std::optional<Samples> calibration_scan(const CLapp& app, const KData& kspace,
                                        const Samples& samples);

}  // namespace ndcl::detail
