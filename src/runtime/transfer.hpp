#pragma once

#include <cstddef>
#include <mutex>

#include "runtime/host_memory.hpp"
#include "runtime/recorder.hpp"

namespace ndcl::detail {

/// A stretch of a buffer and the host memory that mirrors it.
struct TransferSpan {
  cl_mem buffer;
  std::size_t offset;
  std::size_t bytes;
  std::byte* host;
  bool is_pinned;
};

/// Copies between host and device. Drivers move pageable memory slowly, on one thread, so large
/// copies of it go through a ring of pinned chunks that several threads fill or drain.
class Transfers {
 public:
  Transfers(const cl::Context& context, Recorder& recorder, bool is_discrete)
      : context_(context), recorder_(recorder), is_discrete_(is_discrete) {}

  /// Starts an upload or a download. The host memory is in use until the returned event.
  Event start(Activity direction, const Queue& queue, const TransferSpan& span);

 private:
  Event enqueue(Activity direction, const Queue& queue, const TransferSpan& span);
  void run_staged(Activity direction, const Queue& queue, const TransferSpan& span);

  const cl::Context& context_;
  Recorder& recorder_;
  bool is_discrete_;
  std::mutex staging_mutex_;
  HostMemory staging_;
};

}  // namespace ndcl::detail
