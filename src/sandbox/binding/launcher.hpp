#pragma once

#include <map>
#include <vector>

#include "sandbox/binding/binding.hpp"

namespace ndcl::detail {

/// A user's kernel, ready for its launches.
class Launcher {
 public:
  Launcher(CLapp app, Kernel kernel) : app_(std::move(app)), kernel_(std::move(kernel)) {}

  /// Throws UsageError if the work group or its local memory is too large for the device.
  void check(const BoundLaunch& launch) const;

  /// `arrays` has one for each of `BoundCall::arrays`.
  void launch(const Stream& stream, const BoundLaunch& launch, const std::vector<Argument>& arrays);

  [[nodiscard]] const Kernel& kernel() const { return kernel_; }

 private:
  const cl::Sampler& sampler_for(std::size_t parameter, const SamplerSettings& settings);

  CLapp app_;
  Kernel kernel_;
  /// By parameter.
  std::map<std::size_t, cl::Sampler> samplers_;
};

/// The array as a kernel's argument, in the format of its image if it is one.
Argument argument_for(const BoundArray& bound, Argument array);

}  // namespace ndcl::detail
