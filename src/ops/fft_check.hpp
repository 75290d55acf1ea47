#pragma once

#include "ndcl/process/plan.hpp"
#include "ops/vkfft.hpp"

namespace ndcl {

/// Runs a transform on a signal whose spectrum is known, and compares every element. Some drivers
/// miscompile VkFFT without a word, and for those it throws DeviceError.
void check_transform(const CLapp& app, const Transform& transform, const detail::PassFunction& run);

}  // namespace ndcl
