#pragma once

#include <functional>
#include <vector>

#include "sandbox/binding.hpp"

namespace ndcl::detail {

/// A user's kernel with every argument but the arrays' memory.
class Launcher {
 public:
  /// Throws UsageError if the work group or its local memory is too large for the device.
  Launcher(const CLapp& app, Kernel kernel, const BoundCall& bound);

  /// `arrays` has one for each of `BoundCall::arrays`.
  void launch(const Stream& stream, const std::vector<Argument>& arrays);

 private:
  Kernel kernel_;
  Grid grid_;
  std::vector<BoundValue> values_;
  /// By parameter.
  std::map<std::size_t, cl::Sampler> samplers_;
};

}  // namespace ndcl::detail
