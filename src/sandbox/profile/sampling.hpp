#pragma once

#include "sandbox/running/guarded_run.hpp"

namespace ndcl::detail {

/// The place among all launches of the one that stands for a kernel.
std::size_t profiled_launch(const KernelReport& report, std::size_t kernel);

/// Under Oclgrind with the tracer: runs work groups from all over a launch's grid, for a second or
/// so. The profile lacks what only the device can tell.
KernelProfile trace_launch(const CLapp& app, const UserKernel& kernel, const BoundLaunch& launch,
                           GuardedRun& arrays);

}  // namespace ndcl::detail
