#pragma once

#include "sandbox/running/guarded_run.hpp"

namespace ndcl::detail {

/// Under Oclgrind: runs a sequence, and returns as `GuardedRun::run_on` does. If it reads local or
/// private memory that it has not set, it runs again with other bytes there, and a result that
/// changes is a fault. Oclgrind's own search also blames images, and copies that nothing uses.
std::vector<NDArray> simulate(GuardedRun& run, std::span<const UserKernel> kernels,
                              const BoundCall& bound, KernelReport& report);

}  // namespace ndcl::detail
