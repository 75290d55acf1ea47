#pragma once

#include <cstddef>

#pragma GCC visibility push(default)
namespace ndcl {

/// How far a job has come, in a unit that the job states.
struct Progress {
  std::size_t done = 0;
  std::size_t total = 0;
};

}  // namespace ndcl
#pragma GCC visibility pop
