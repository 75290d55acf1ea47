#include "runtime/memory_pool.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"
#include "ndcl/core/error.hpp"
#include "system/machine.hpp"

namespace ndcl::detail {
namespace {

// Idle blocks of sizes that nobody asks for again must not crowd out other programs.
constexpr std::size_t idle_share_of_memory = 8;
constexpr std::size_t max_idle_blocks = 256;

bool means_no_memory(cl_int code) {
  return code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_RESOURCES ||
         code == CL_OUT_OF_HOST_MEMORY;
}

}  // namespace

Block MemoryPool::take(std::size_t bytes, bool shared) {
  check_size(bytes);
  const std::scoped_lock lock(mutex_);

  const auto found = std::find_if(idle_.rbegin(), idle_.rend(), [&](const Block& block) {
    return block.bytes == bytes && (block.host != nullptr) == shared;
  });
  if (found != idle_.rend()) {
    Block block = std::move(*found);
    idle_.erase(std::next(found).base());
    idle_bytes_ -= bytes;
    lent_bytes_ += bytes;
    return block;
  }

  if (lent_bytes_ + bytes > device_.memory_bytes) refuse(bytes);
  shrink_idle_to(std::min(device_.memory_bytes / idle_share_of_memory,
                          device_.memory_bytes - lent_bytes_ - bytes));
  for (;;) {
    try {
      return allocate(bytes, shared);
    } catch (const MemoryError&) {
      if (idle_.empty()) throw;
      shrink_idle_to(0);
    }
  }
}

Block MemoryPool::allocate(std::size_t bytes, bool shared) {
  Block block{
      .host = shared ? allocate_host(bytes) : nullptr, .buffer = {}, .bytes = bytes, .busy_on = {}};
  try {
    if (shared) {
      block.buffer = wrap(block.host.get(), bytes);
    } else {
      block.buffer = cl::Buffer(create("allocating device memory", clCreateBuffer, context_(),
                                       CL_MEM_READ_WRITE, bytes, nullptr));
      commit(block.buffer);
    }
  } catch (const DeviceError& error) {
    if (means_no_memory(error.code())) refuse(bytes);
    throw;
  }
  recorder_.count_allocation();
  lent_bytes_ += bytes;
  return block;
}

/// Drivers allocate on first use. Using a buffer now keeps a failure out of some later launch.
void MemoryPool::commit(const cl::Buffer& buffer) {
  if (migration_queue_() == nullptr) migration_queue_ = make_queue(context_, device_, false);
  check(clEnqueueMigrateMemObjects(migration_queue_(), 1, &buffer(),
                                   CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, 0, nullptr, nullptr),
        "allocating device memory");
  check(clFinish(migration_queue_()), "allocating device memory");
}

void MemoryPool::give_back(Block block) {
  const std::scoped_lock lock(mutex_);
  lent_bytes_ -= block.bytes;
  idle_bytes_ += block.bytes;
  idle_.push_back(std::move(block));
  if (idle_.size() > max_idle_blocks) shrink_idle_to(idle_bytes_ - 1);
}

cl::Buffer MemoryPool::wrap(std::byte* host, std::size_t bytes) const {
  check_size(bytes);
  return cl::Buffer(create("sharing host memory with the device", clCreateBuffer, context_(),
                           CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, bytes, host));
}

void MemoryPool::trim() {
  const std::scoped_lock lock(mutex_);
  shrink_idle_to(0);
  system::trim_heap();
}

std::size_t MemoryPool::held_bytes() const {
  const std::scoped_lock lock(mutex_);
  return lent_bytes_ + idle_bytes_;
}

void MemoryPool::shrink_idle_to(std::size_t bytes) {
  while (idle_bytes_ > bytes) {
    const Block& oldest = idle_.front();
    // The driver keeps a buffer alive for running kernels, but not the host memory under it.
    if (oldest.host) {
      for (const auto& queue : oldest.busy_on) clFinish(queue->handle());
    }
    idle_bytes_ -= oldest.bytes;
    idle_.pop_front();
  }
}

void MemoryPool::check_size(std::size_t bytes) const {
  if (bytes <= device_.max_allocation_bytes) return;
  throw MemoryError(
      fmt::format("an array needs {} bytes ({}) on {}, which allows {} in one allocation; work on "
                  "part of the array or choose another device",
                  bytes, format_bytes(bytes), device_.name,
                  format_bytes(device_.max_allocation_bytes)),
      bytes);
}

void MemoryPool::refuse(std::size_t bytes) const {
  throw MemoryError(
      fmt::format(
          "out of memory on {}: {} more bytes ({}) are needed, and arrays hold {} of its {}; "
          "release arrays and plans, or choose another device",
          device_.name, bytes, format_bytes(bytes), format_bytes(lent_bytes_),
          format_bytes(device_.memory_bytes)),
      bytes);
}

}  // namespace ndcl::detail
