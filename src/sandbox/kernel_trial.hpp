#pragma once

#include <map>

#include "sandbox/binding.hpp"
#include "sandbox/messages.hpp"

namespace ndcl::detail {

/// In a worker's process: builds, examines, compares and times a user's kernels.
class KernelTrials {
 public:
  KernelTrials(const CLapp& app, Announce announce);

  KernelReport run(const KernelRequest& request);

 private:
  using References = std::map<std::size_t, SharedData>;

  References references_for(const KernelRequest& request, const BoundCall& bound);
  SharedData reference_from(const KernelValue& value, const BoundCall& bound);
  double copy_rate(std::size_t bytes_moved);

  /// For ndcl's own kernels.
  CLapp app_;
  /// The same queue without the cache on disk: storing a binary doubles the time of a build.
  CLapp users_app_;
  Announce announce_;
  Inputs inputs_;
  std::map<std::size_t, double> copy_rates_;
};

}  // namespace ndcl::detail
