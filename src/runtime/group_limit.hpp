#pragma once

#include "ndcl/runtime/device.hpp"
#include "ndcl/runtime/program.hpp"

namespace ndcl {

/// The largest work group that a caller may ask for. NVIDIA's driver gives 256 as the limit of
/// every kernel, and refuses a launch itself if the group is truly too large.
inline std::size_t group_limit(const Device& device, const Kernel& kernel) {
  return device.platform.starts_with("NVIDIA") ? device.max_work_group_size
                                               : kernel.max_work_group_size();
}

}  // namespace ndcl
