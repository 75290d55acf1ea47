#pragma once

#include <condition_variable>
#include <mutex>

#include "sandbox/messages.hpp"

namespace ndcl::detail {

/// Lets sandboxes work side by side, and each be timed while the device has nothing else to do.
class Turns {
 public:
  /// On a CPU, a compiler takes the device's time too.
  explicit Turns(bool is_cpu) : is_cpu_(is_cpu) {}

  /// One variant's claim on the device, from before it is built.
  class Claim {
   public:
    explicit Claim(Turns& turns) : turns_(turns) {
      change(turns.is_cpu_ ? Use::shared : Use::none);
    }
    Claim(const Claim&) = delete;
    Claim& operator=(const Claim&) = delete;
    ~Claim() { change(Use::none); }

    /// Waits until that stage may begin.
    void enter(Stage stage) {
      if (needs_leave(stage)) change(stage == Stage::timing ? Use::sole : Use::shared);
    }

   private:
    enum class Use { none, shared, sole };

    void change(Use wanted) {
      if (wanted == use_) return;
      std::unique_lock lock(turns_.mutex_);
      if (use_ != Use::none) --turns_.users_;
      if (use_ == Use::sole) --turns_.timers_;
      if (wanted == Use::sole) ++turns_.timers_;
      turns_.changed_.notify_all();
      use_ = wanted;
      if (wanted == Use::none) return;
      turns_.changed_.wait(
          lock, [&] { return (wanted == Use::sole ? turns_.users_ : turns_.timers_) == 0; });
      ++turns_.users_;
    }

    Turns& turns_;
    Use use_ = Use::none;
  };

 private:
  bool is_cpu_;
  std::mutex mutex_;
  std::condition_variable changed_;
  int users_ = 0;
  /// Those that are timed or wait for that. They go first.
  int timers_ = 0;
};

}  // namespace ndcl::detail
