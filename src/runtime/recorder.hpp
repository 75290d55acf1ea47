#pragma once

#include <atomic>
#include <mutex>
#include <string_view>
#include <vector>

#include "ndcl/runtime/profile.hpp"
#include "runtime/check.hpp"
#include "runtime/queue.hpp"

namespace ndcl::detail {

/// What a command is, for counters, the profile and error messages.
struct Command {
  Activity activity;
  std::string_view name;
  std::size_t bytes = 0;
};

/// Every kernel and transfer is issued through here, to be counted and, on request, timed.
class Recorder {
 public:
  explicit Recorder(bool profile) : profile_(profile) {}

  /// Calls `enqueue(queue, arguments..., wait list, event)`. Events cost time, so one is made only
  /// for the profile or when `done` asks for it.
  template <class Function, class... Arguments>
  void issue(const Command& command, const Queue& queue, cl::Event* done, Function enqueue,
             Arguments... arguments) {
    cl::Event event;
    const bool wants_event = profile_ || done != nullptr;
    check(enqueue(queue.handle(), arguments..., 0, nullptr, wants_event ? &event() : nullptr),
          command.name);
    record(command, queue, event);
    if (done != nullptr) *done = std::move(event);
  }

  /// Counts an upload or a download, which may have taken several commands.
  void count_transfer(Activity direction, std::size_t bytes);
  void count_allocation() { ++allocations_; }
  void count_compilation() { ++compilations_; }

  [[nodiscard]] bool is_profiling() const { return profile_; }
  [[nodiscard]] Counters counters() const;
  std::vector<ProfileEntry> take_profile();

 private:
  void record(const Command& command, const Queue& queue, const cl::Event& event);

  bool profile_;
  std::atomic<std::size_t> uploads_, uploaded_bytes_, downloads_, downloaded_bytes_;
  std::atomic<std::size_t> launches_, allocations_, compilations_;
  std::mutex mutex_;
  std::vector<std::pair<ProfileEntry, cl::Event>> pending_;
};

}  // namespace ndcl::detail
