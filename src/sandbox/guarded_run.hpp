#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sandbox/guarded_array.hpp"
#include "sandbox/launcher.hpp"
#include "sandbox/messages.hpp"

namespace ndcl::detail {

/// Launches a kernel again and again on guarded arrays. The CLapp must keep a profile.
class GuardedRun {
 public:
  GuardedRun(const CLapp& app, Kernel kernel, const BoundCall& bound, Announce announce,
             bool has_guards);

  /// Launches once, with one byte in all memory that has no values. Returns a copy of each output,
  /// in its place among `BoundCall::arrays`.
  std::vector<NDArray> launch_on(std::byte poison);

  /// Launches on two different bytes, which shows what is unwritten and what depends on them.
  /// Adds to the report's faults and notes, and returns as `launch_on` does.
  std::vector<NDArray> examine(KernelReport& report, std::optional<double> tolerance);

  /// Leaves out the rate of a copy.
  KernelTiming time();

 private:
  double launch();
  void add_stray_writes(std::vector<std::string>& faults) const;

  const CLapp& app_;
  const BoundCall& bound_;
  Announce announce_;
  Launcher launcher_;
  std::vector<GuardedArray> arrays_;
};

/// Each array once, and twice if it is changed in place.
std::size_t bytes_moved(const BoundCall& bound);

}  // namespace ndcl::detail
