#pragma once

#include "mri/samples.hpp"
#include "ndcl/mri/coils.hpp"

namespace ndcl::detail {

/// On the axes of an Encoding.
NDArray espirit_maps(const CLapp& app, const Samples& samples, const MapOptions& options);

}  // namespace ndcl::detail
