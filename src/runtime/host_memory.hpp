#pragma once

#include <cstddef>
#include <memory>

#include "runtime/queue.hpp"

namespace ndcl::detail {

/// The first byte of some host memory, with whatever keeps it alive.
using HostMemory = std::shared_ptr<std::byte>;

/// Uninitialised memory, aligned for any OpenCL type. Throws MemoryError.
HostMemory allocate_host(std::size_t bytes);

/// Page-locked memory, which a discrete device reads and writes directly. Throws MemoryError.
HostMemory allocate_pinned(const cl::Context& context, const Queue& queue, std::size_t bytes);

}  // namespace ndcl::detail
