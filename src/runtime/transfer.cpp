#include "runtime/transfer.hpp"

#include <algorithm>
#include <cstring>

#include "core/parallel.hpp"
#include "ndcl/core/dtype.hpp"

namespace ndcl::detail {
namespace {

constexpr std::size_t chunk_bytes = std::size_t{4} << 20;
constexpr std::size_t min_staged_bytes = 4 * chunk_bytes;

}  // namespace

Event Transfers::start(Activity direction, const Queue& queue, const TransferSpan& span) {
  Event done;
  if (is_discrete_ && !span.is_pinned && span.bytes >= min_staged_bytes) {
    run_staged(direction, queue, span);
  } else {
    done = enqueue(direction, queue, span);
  }
  recorder_.count_transfer(direction, span.bytes);
  return done;
}

Event Transfers::enqueue(Activity direction, const Queue& queue, const TransferSpan& span) {
  cl::Event done;
  const auto issue = [&](auto function) {
    recorder_.issue({direction, name_of(direction), span.bytes}, queue, &done, function,
                    span.buffer, CL_FALSE, span.offset, span.bytes, span.host);
  };
  direction == Activity::upload ? issue(clEnqueueWriteBuffer) : issue(clEnqueueReadBuffer);
  check(clFlush(queue.handle()), "starting a transfer");
  return Event(done);
}

void Transfers::run_staged(Activity direction, const Queue& queue, const TransferSpan& span) {
  const std::scoped_lock lock(staging_mutex_);
  const std::size_t threads = copying_threads();
  if (!staging_) staging_ = allocate_pinned(context_, queue, threads * chunk_bytes);

  // While one thread's chunk is on the bus, the others copy theirs.
  in_parallel(threads, [&](std::size_t thread) {
    std::byte* const chunk = staging_.get() + thread * chunk_bytes;
    for (std::size_t at = thread * chunk_bytes; at < span.bytes; at += threads * chunk_bytes) {
      const std::size_t bytes = std::min(chunk_bytes, span.bytes - at);
      if (direction == Activity::upload) std::memcpy(chunk, span.host + at, bytes);
      enqueue(direction, queue, {span.buffer, span.offset + at, bytes, chunk, true}).wait();
      if (direction == Activity::download) std::memcpy(span.host + at, chunk, bytes);
    }
  });
}

}  // namespace ndcl::detail
