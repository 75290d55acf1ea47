#pragma once

#include <cstddef>
#include <deque>
#include <memory>
#include <mutex>
#include <vector>

#include "ndcl/runtime/device.hpp"
#include "runtime/host_memory.hpp"
#include "runtime/recorder.hpp"

namespace ndcl::detail {

/// A buffer from the pool.
struct Block {
  /// The same bytes as `buffer`, if the block was taken as shared.
  HostMemory host;
  cl::Buffer buffer;
  std::size_t bytes = 0;
  /// Queues that may still be working on it for its last owner.
  std::vector<std::shared_ptr<Queue>> busy_on;
};

/// Keeps released buffers for the next array of the same size, and turns every way in which
/// drivers run out of memory into a MemoryError at the time of the request.
class MemoryPool {
 public:
  MemoryPool(const Device& device, const cl::Context& context, Recorder& recorder)
      : device_(device), context_(context), recorder_(recorder) {}
  MemoryPool(const MemoryPool&) = delete;
  MemoryPool& operator=(const MemoryPool&) = delete;
  ~MemoryPool() { trim(); }

  /// A block of exactly `bytes`, with undefined contents. A `shared` one lies in host memory.
  Block take(std::size_t bytes, bool shared);
  void give_back(Block block);

  /// A buffer over the caller's host memory, which the pool does not keep.
  cl::Buffer wrap(std::byte* host, std::size_t bytes) const;

  void trim();
  [[nodiscard]] std::size_t held_bytes() const;

 private:
  void check_size(std::size_t bytes) const;
  Block allocate(std::size_t bytes, bool shared);
  void commit(const cl::Buffer& buffer);
  void shrink_idle_to(std::size_t bytes);
  [[noreturn]] void refuse(std::size_t bytes) const;

  const Device& device_;
  const cl::Context& context_;
  Recorder& recorder_;
  /// Never behind other work: NVIDIA's driver crashes on a migration that has had to wait.
  cl::CommandQueue migration_queue_;
  mutable std::mutex mutex_;
  /// Oldest first.
  std::deque<Block> idle_;
  std::size_t idle_bytes_ = 0;
  std::size_t lent_bytes_ = 0;
};

}  // namespace ndcl::detail
