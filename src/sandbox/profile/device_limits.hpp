#pragma once

#include "ndcl/sandbox/sandbox.hpp"

namespace ndcl::detail {

/// Measures the device for the profiles of a report that has its timing. The CLapp must keep a
/// profile.
void add_device_limits(const CLapp& app, KernelReport& report);

}  // namespace ndcl::detail
