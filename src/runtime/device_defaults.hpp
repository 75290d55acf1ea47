#pragma once

#include "ndcl/runtime/device.hpp"
#include "runtime/tuning.hpp"

namespace ndcl::detail {

/// Where a device wants other tiles than the planners' own, which are for CPUs and NVIDIA's GPUs.
TuningValues defaults_for(const Device& device);

}  // namespace ndcl::detail
