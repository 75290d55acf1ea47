#pragma once

#include <map>

#include "sandbox/binding/binding.hpp"
#include "sandbox/messages.hpp"

namespace ndcl::detail {

/// In a worker's process: builds, examines, compares and times a user's kernels.
class KernelTrials {
 public:
  KernelTrials(const CLapp& app, Announce announce);

  KernelReport run(const KernelRequest& request);

 private:
  using References = std::map<std::size_t, SharedData>;
  using Programs =
      std::map<std::pair<std::string, std::string>, std::shared_ptr<const BuiltProgram>>;

  std::vector<UserKernel> build(const KernelRequest& request, KernelReport& report);
  void run_on_device(const KernelRequest& request, std::span<const UserKernel> kernels,
                     const BoundCall& bound, KernelReport& report);
  References references_for(const KernelRequest& request, const BoundCall& bound);
  SharedData reference_from(const KernelValue& value, const BoundCall& bound);
  double copy_rate(std::size_t bytes_moved);

  CLapp app_;
  Announce announce_;
  Inputs inputs_;
  /// The last request's, by source and options.
  Programs programs_;
  std::map<std::size_t, double> copy_rates_;
};

}  // namespace ndcl::detail
