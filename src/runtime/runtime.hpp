#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "ndcl/runtime/clapp.hpp"
#include "runtime/memory_pool.hpp"
#include "runtime/program_cache.hpp"
#include "runtime/queue.hpp"
#include "runtime/recorder.hpp"
#include "runtime/transfer.hpp"
#include "runtime/tuning.hpp"

namespace ndcl::detail {

/// Everything that the copies of a CLapp and its streams share.
class Runtime : public std::enable_shared_from_this<Runtime> {
  // Queues are reused, since arrays remember each one that worked on them.
  std::mutex queues_mutex_;
  std::vector<std::shared_ptr<Queue>> queues_;

 public:
  Runtime(Device described, cl::Context opened, cl::CommandQueue queue, const AppOptions& options);
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  ~Runtime();

  static const std::shared_ptr<Runtime>& of(const Stream& stream) {
    return stream.runtime_.checked();
  }
  static const std::shared_ptr<Queue>& queue_of(const Stream& stream) {
    return stream.queue_.checked();
  }

  Stream main_stream() { return {shared_from_this(), main_queue}; }
  Stream new_stream();
  Program program(std::shared_ptr<const BuiltProgram> built) {
    return {main_stream(), std::move(built)};
  }
  void finish();

  const Device device;
  const cl::Context context;
  const std::shared_ptr<Queue> main_queue;
  /// A sub-buffer must start at a multiple of this many bytes.
  const std::size_t sub_buffer_alignment;
  /// PoCL 7.1 crashes if one is released while work on its buffer is under way.
  const bool waits_to_release_sub_buffers;
  /// See `AppOptions::memory`; 0 if there is none.
  const std::size_t memory_bound;
  /// See `AppOptions`.
  const std::function<void(const Progress&)> progress;
  const std::function<CLapp()> for_doubles;
  Recorder recorder;
  MemoryPool pool;
  Transfers transfers;
  ProgramCache programs;
  Tuning tuning;
  std::vector<std::string> warnings;
  std::weak_ptr<Shelf> shelf;
};

}  // namespace ndcl::detail
