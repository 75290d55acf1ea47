#pragma once

#include <memory>

#include "ndcl/core/handle.hpp"
#include "ndcl/runtime/opencl.hpp"

namespace ndcl::detail {
class Runtime;
struct Queue;
}  // namespace ndcl::detail

#pragma GCC visibility push(default)
namespace ndcl {

class CLapp;

/// A point in a stream's work.
class Event {
 public:
  /// A point that has been reached already.
  Event() = default;
  explicit Event(cl::Event handle) : handle_(std::move(handle)) {}

  /// Blocks until the point is reached. Throws DeviceError if the work failed.
  void wait() const;
  [[nodiscard]] bool is_done() const;
  [[nodiscard]] const cl::Event& handle() const { return handle_; }

 private:
  cl::Event handle_;
};

/// A shared handle to one in-order queue of a CLapp. Work on different streams may overlap; where
/// it touches the same elements of an array, ndcl keeps it in the order it was issued.
class Stream {
 public:
  /// The point after everything issued so far.
  [[nodiscard]] Event mark() const;

  /// Holds back later work on this stream until `event` is reached. Does not block the host.
  void wait_for(const Event& event) const;

  /// Blocks until everything issued so far is done.
  void finish() const;

  [[nodiscard]] CLapp app() const;
  [[nodiscard]] const cl::CommandQueue& queue() const;

 private:
  friend class detail::Runtime;
  Stream(std::shared_ptr<detail::Runtime> runtime, std::shared_ptr<detail::Queue> queue,
         std::shared_ptr<void> lease = {})
      : runtime_(std::move(runtime)), queue_(std::move(queue)), lease_(std::move(lease)) {}

  detail::Shared<detail::Runtime> runtime_;
  detail::Shared<detail::Queue> queue_;
  std::shared_ptr<void> lease_;
};

}  // namespace ndcl
#pragma GCC visibility pop
