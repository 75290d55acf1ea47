#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <vector>

#include "ndcl/core/team.hpp"

namespace ndcl::detail {

/// Hands out the pieces of a job: to ranks in turn, and to a rank's devices by their speed.
class Dealer {
 public:
  using Work = std::function<void(std::size_t device, std::size_t lane, std::size_t piece)>;

  /// Calls `work` for this rank's pieces, on `lanes` threads for each device, and `count` after
  /// each, on one thread at a time. Stops at the first exception, and passes it on. Returns how
  /// many each device did.
  static std::vector<std::size_t> deal(const Team& team, std::size_t pieces, std::size_t devices,
                                       std::size_t lanes, const Work& work,
                                       const std::function<void()>& count);

 private:
  using Clock = std::chrono::steady_clock;
  struct Record {
    std::size_t lanes = 0;
    std::size_t busy = 0;
    std::size_t done = 0;
    /// Pieces in a second.
    double rate = 0;
  };

  Dealer(std::size_t pieces, std::size_t devices) : pieces_(pieces), records_(devices) {}

  std::optional<std::size_t> take(Record& own);
  [[nodiscard]] bool would_finish_last(const Record& own) const;
  void finish(Record& own, const std::function<void()>& count);
  void stop();

  std::size_t pieces_;
  std::size_t next_ = 0;
  std::vector<Record> records_;
  Clock::time_point start_ = Clock::now();
  std::mutex mutex_;
  std::condition_variable changed_;
};

}  // namespace ndcl::detail
