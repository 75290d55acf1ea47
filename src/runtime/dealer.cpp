#include "runtime/dealer.hpp"

#include "core/parallel.hpp"

namespace ndcl::detail {

std::vector<std::size_t> Dealer::deal(const Team& team, std::size_t pieces, std::size_t devices,
                                      std::size_t lanes, const Work& work,
                                      const std::function<void()>& count) {
  Dealer dealer((pieces + team.size - 1 - team.rank) / team.size, devices);
  // The best device comes first, and gets a job that is one piece.
  const std::size_t threads = std::clamp<std::size_t>(dealer.pieces_, 1, devices * lanes);
  for (std::size_t device = 0; device < devices; ++device)
    dealer.records_[device].lanes = (threads + devices - 1 - device) / devices;
  in_parallel(threads, [&](std::size_t thread) {
    Record& own = dealer.records_[thread % devices];
    try {
      while (const auto turn = dealer.take(own)) {
        work(thread % devices, thread / devices, *turn * team.size + team.rank);
        dealer.finish(own, count);
      }
    } catch (...) {
      dealer.stop();
      throw;
    }
  });
  std::vector<std::size_t> done(devices);
  std::ranges::transform(dealer.records_, done.begin(), &Record::done);
  return done;
}

std::optional<std::size_t> Dealer::take(Record& own) {
  std::unique_lock lock(mutex_);
  // Among several, a device of unknown speed gets one piece at a time.
  changed_.wait(lock, [&] {
    return records_.size() == 1 || own.busy == 0 || own.done > 0 || next_ == pieces_;
  });
  if (next_ == pieces_ || would_finish_last(own)) {
    --own.lanes;
    return std::nullopt;
  }
  ++own.busy;
  return next_++;
}

/// Whether the other devices would do all that is left before this one had done one more piece.
bool Dealer::would_finish_last(const Record& own) const {
  double rate = 0;
  std::size_t left = pieces_ - next_;
  for (const Record& other : records_) {
    if (&other == &own || other.lanes == 0) continue;
    rate += other.rate;
    left += other.busy;
  }
  return own.done > 0 &&
         static_cast<double>(own.busy + 1) * rate > static_cast<double>(left) * own.rate;
}

void Dealer::finish(Record& own, const std::function<void()>& count) {
  const std::scoped_lock lock(mutex_);
  --own.busy;
  ++own.done;
  own.rate =
      static_cast<double>(own.done) / std::chrono::duration<double>(Clock::now() - start_).count();
  changed_.notify_all();
  count();
}

void Dealer::stop() {
  const std::scoped_lock lock(mutex_);
  next_ = pieces_;
  changed_.notify_all();
}

}  // namespace ndcl::detail
