#pragma once

#include "ndcl/data/ndarray.hpp"
#include "process/kernel_set.hpp"

namespace ndcl::detail {

/// Replaces each of some int32 numbers by the sum of those before it.
class PrefixSums {
 public:
  PrefixSums(const CLapp& app, std::size_t count);

  void run(const Stream& stream, NDArray& numbers);

  /// Of all numbers in the last run. It waits for the device.
  [[nodiscard]] std::size_t total() const { return levels_.back().read<cl_int>()[0]; }
  [[nodiscard]] std::size_t scratch_bytes() const;

 private:
  std::size_t run_length_;
  KernelSet kernels_;
  /// Each has the sums of runs of the one before, and the last is a single number.
  std::vector<NDArray> levels_;
};

}  // namespace ndcl::detail
