#pragma once

#include <cstddef>
#include <functional>

#include "ndcl/core/progress.hpp"
#include "ndcl/core/team.hpp"

#pragma GCC visibility push(default)
namespace ndcl {

/// For a job that is done in pieces.
struct Sharing {
  /// The most bytes of arrays that this process may hold, on the host and on any device. 0 leaves
  /// it to what they have free.
  std::size_t memory = 0;
  /// The processes that share it; by default this one alone.
  Team team{};
  /// Is called after each piece, on any thread but on one at a time. It counts the bytes of input
  /// on all ranks, for each trip through them. Throwing ends the job.
  std::function<void(const Progress&)> progress{};
};

}  // namespace ndcl
#pragma GCC visibility pop
