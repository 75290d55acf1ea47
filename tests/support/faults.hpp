#pragma once

#include <atomic>
#include <cstddef>

// Some of OpenCL's functions are replaced for the whole test program. They pass each call on unless
// a test has armed them.

namespace ndcl::test {

enum class Fault { none, allocation, build, launch, upload, download };

/// While it exists, calls of a kind fail, but for the first `successes`.
struct Armed {
  Armed(Fault fault, int successes);
  ~Armed();
};

/// Builds that are still to fail with nothing in their log.
inline std::atomic<int> collisions = 0;

/// While it exists, each kernel reports this limit to a work group, and fails a launch beyond it.
struct GroupLimit {
  explicit GroupLimit(std::size_t items);
  ~GroupLimit();
};

}  // namespace ndcl::test
