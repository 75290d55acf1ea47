#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sandbox/binding/launcher.hpp"
#include "sandbox/messages.hpp"
#include "sandbox/running/comparison.hpp"
#include "sandbox/running/guarded_array.hpp"

namespace ndcl::detail {

/// Launches a sequence again and again on guarded arrays. The CLapp must keep a profile.
class GuardedRun {
 public:
  /// Throws as `Launcher::check` does.
  GuardedRun(const CLapp& app, std::span<const UserKernel> kernels, const BoundCall& bound,
             const KernelRequest& request, Announce announce);

  /// Runs the first `launches`, with one byte in all memory that has no values. Returns a copy of
  /// each output as it is stored, in its place among `BoundCall::arrays`.
  std::vector<NDArray> run_on(std::byte poison, std::size_t launches,
                              const std::function<void(std::size_t)>& before_kernel = {});

  /// Runs on two different bytes, which shows what is unwritten and what depends on them; for a
  /// variant on one. Adds to the report's faults and notes, and returns as `run_on` does.
  std::vector<NDArray> examine(KernelReport& report);

  struct Times {
    /// From the first launch's start to the last one's end. It lacks the rate of a copy.
    KernelTiming whole;
    /// The median of each launch.
    std::vector<double> launches;
  };
  Times time();

  /// Launches another kernel or grid on the same arrays, and waits for it.
  void launch(Launcher& launcher, const BoundLaunch& launch);

 private:
  std::vector<Argument> arguments();
  /// Returns the launches' entries in the profile.
  std::vector<ProfileEntry> run(std::size_t first, std::size_t end);
  void note_stray_writes(std::size_t kernel);
  void find_cause(std::size_t array, const NDArray& first, const NDArray& second,
                  std::vector<NDArray>& again, KernelReport& report);

  const CLapp& app_;
  std::span<const UserKernel> kernels_;
  const BoundCall& bound_;
  const KernelRequest& request_;
  Announce announce_;
  std::vector<Launcher> launchers_;
  std::vector<GuardedArray> arrays_;
  /// Of the first kernel in the last run that has any.
  std::vector<std::string> strays_;
};

/// Each array once, and twice if it is changed in place.
std::size_t bytes_moved(const BoundCall& bound);

}  // namespace ndcl::detail
