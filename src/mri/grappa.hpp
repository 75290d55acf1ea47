#pragma once

#include "mri/samples.hpp"

namespace ndcl::detail {

/// The samples with the missing ones filled in. `tikhonov` is relative to the mean power of the
/// calibration region. Throws UsageError if the sampling does not suit.
NDArray grappa_filled(const CLapp& app, const KData& kspace, const Samples& samples,
                      double tikhonov);

}  // namespace ndcl::detail
