#pragma once

#include <cstddef>
#include <functional>

#include "ndcl/core/team.hpp"

namespace ndcl {

/// Bytes of input that a job has been through, on all ranks. It may go through an array several
/// times.
struct Progress {
  std::size_t done = 0;
  std::size_t total = 0;
};

/// For a job that is done in pieces.
struct Sharing {
  /// The most bytes of arrays that this process may hold, on the host and on any device. 0 leaves
  /// it to what they have free.
  std::size_t memory = 0;
  Team team{};
  /// Is called after each piece, on any thread but on one at a time. Throwing ends the job.
  std::function<void(const Progress&)> progress{};
};

}  // namespace ndcl
