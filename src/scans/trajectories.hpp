#pragma once

#include "ndcl/scans/kspace_file.hpp"

// From samples on a trajectory as users have them, to what the methods take. Each function throws
// UsageError for what does not fit.

namespace ndcl::detail {

/// The names that a trajectory leaves no doubt about: samples, readouts and then coils.
std::vector<Axis> axes_beside(const Shape& kspace, const ArrayReader& trajectory);

/// With the options' trajectory, or else its own, in cycles per field of view, and with the image's
/// size and the density.
KData with_trajectory(KData kspace, const KspaceOptions& options);

/// Readouts that do not fill a last frame are left out.
KData in_frames(const KData& kspace, std::size_t spokes);

/// Whether it has one plane's trajectory for each of several along z.
bool is_stack(const KData& kspace);
KData cut_into_slices(const CLapp& app, const KData& stack);

}  // namespace ndcl::detail
