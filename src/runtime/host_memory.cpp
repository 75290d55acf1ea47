#include "runtime/host_memory.hpp"

#include <fmt/format.h>

#include "core/arithmetic.hpp"
#include "core/text.hpp"
#include "ndcl/core/error.hpp"
#include "runtime/check.hpp"
#include "system/machine.hpp"

namespace ndcl::detail {
namespace {

constexpr std::size_t largest_opencl_type = 128;
constexpr std::size_t page = 4096;

std::size_t alignment_for(std::size_t bytes) {
  if (bytes >= system::huge_page_bytes) return system::huge_page_bytes;
  return bytes >= page ? page : largest_opencl_type;
}

}  // namespace

HostMemory allocate_host(std::size_t bytes) {
  const std::size_t alignment = alignment_for(bytes);
  const std::size_t padded = round_up(std::max<std::size_t>(bytes, 1), alignment);
  void* const memory = system::allocate_aligned(padded, alignment);
  if (memory == nullptr) {
    throw MemoryError(
        fmt::format("out of host memory: {} bytes ({}) are needed", bytes, format_bytes(bytes)),
        bytes);
  }
  return {static_cast<std::byte*>(memory), system::free_aligned};
}

HostMemory allocate_pinned(const cl::Context& context, const Queue& queue, std::size_t bytes) {
  try {
    const cl::Buffer buffer(create("allocating", clCreateBuffer, context(),
                                   CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes, nullptr));
    void* const mapped = create("mapping", clEnqueueMapBuffer, queue.handle(), buffer(), CL_TRUE,
                                CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, nullptr, nullptr);
    return {static_cast<std::byte*>(mapped), [buffer, queue = queue.handle](std::byte* memory) {
              clEnqueueUnmapMemObject(queue(), buffer(), memory, 0, nullptr, nullptr);
              clFlush(queue());
            }};
  } catch (const DeviceError& error) {
    throw MemoryError(
        fmt::format("cannot pin {} bytes ({}) of host memory: {}; use an ordinary array", bytes,
                    format_bytes(bytes), error.what()),
        bytes);
  }
}

}  // namespace ndcl::detail
