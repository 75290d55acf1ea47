#pragma once

#include "fusion/hook_code.hpp"
#include "fusion/line_buffers.hpp"

namespace ndcl::fusion {

/// A sweep as OpenCL C. kernels/process/sweep.cl describes what it defines.
struct SweepCode {
  /// So many fit beside the other arguments.
  static constexpr std::size_t most_limits = 40;

  HookCode hooks;
  /// The boxes and the bounds, which the kernel takes at run time.
  std::vector<std::int32_t> limits;
};

/// How many numbers `SweepCode::limits` would have.
std::size_t count_limits(const ShiftGraph& graph);

SweepCode write_sweep(const Terms& terms, const Launch& launch, const ShiftGraph& graph,
                      const LineBuffers& buffers, const Packing& packing);

}  // namespace ndcl::fusion
