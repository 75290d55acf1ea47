#pragma once

#include <atomic>
#include <chrono>
#include <mutex>

namespace ndcl::cli {

/// While it lives, Ctrl-C gives the command a few seconds to show what it has.
class Interruption {
 public:
  [[nodiscard]] static bool has_come() { return has_come_; }

  /// For the thread that is about to end the process.
  static void raise() {
    has_come_ = true;
    static_cast<void>(delay_.try_lock_for(std::chrono::seconds(10)));
  }

 private:
  static inline std::atomic<bool> has_come_ = false;
  static inline std::timed_mutex delay_;
  std::scoped_lock<std::timed_mutex> lock_{delay_};
};

}  // namespace ndcl::cli
