#pragma once

#include <cstddef>
#include <functional>

namespace ndcl::cli {

/// Calls `job` with each number below `jobs` in copies of this process, since a driver's compiler
/// takes one thread at a time. Gives the sum of what it returns, or throws what the first job that
/// fails says. The caller must not have used OpenCL yet.
std::size_t side_by_side(std::size_t jobs, std::size_t processes,
                         const std::function<std::size_t(std::size_t)>& job);

}  // namespace ndcl::cli
