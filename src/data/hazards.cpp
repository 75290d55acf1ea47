#include "data/hazards.hpp"

#include <algorithm>

namespace ndcl::detail {

void Hazards::use_on(const std::shared_ptr<Queue>& queue, Range range, bool writes) {
  for (Use& other : uses_) {
    if (other.queue == queue) continue;
    if (!other.written.overlaps(range) && !(writes && other.read.overlaps(range))) continue;
    if (!other.end) other.end = other.queue->mark();
    queue->wait_for(*other.end);
    if (writes) {
      other.read.remove(range);
      other.written.remove(range);
    }
  }
  note(queue, range, writes);
}

void Hazards::assume_busy(const std::shared_ptr<Queue>& queue, Range range) {
  note(queue, range, true);
}

void Hazards::note(const std::shared_ptr<Queue>& queue, Range range, bool writes) {
  auto own = std::ranges::find(uses_, queue, &Use::queue);
  if (own == uses_.end()) {
    // Without this, a long-lived array would keep every stream that ever touched it.
    std::erase_if(uses_, [](const Use& old) { return old.queue.use_count() == 1; });
    own = uses_.insert(uses_.end(), Use{queue});
  }
  (writes ? own->written : own->read).add(range);
  own->end.reset();
}

void Hazards::add_transfer(Range range, const Event& done, bool writes_host) {
  while (!transfers_.empty() && transfers_.front().done.is_done()) transfers_.pop_front();
  transfers_.push_back({range, done, writes_host});
}

void Hazards::use_on_host(Range range, bool writes) {
  const auto conflicts = [&](const Transfer& transfer) {
    return transfer.range.overlaps(range) && (writes || transfer.writes_host);
  };
  for (const Transfer& transfer : transfers_) {
    if (conflicts(transfer)) transfer.done.wait();
  }
  std::erase_if(transfers_, conflicts);
}

std::shared_ptr<Queue> Hazards::writer_of(Range range) const {
  const auto found = std::ranges::find_if(uses_, [&](const Use& use) { return use.written.overlaps(range); });
  return found == uses_.end() ? nullptr : found->queue;
}

std::vector<std::shared_ptr<Queue>> Hazards::queues() const {
  std::vector<std::shared_ptr<Queue>> queues;
  queues.reserve(uses_.size());
  for (const Use& use : uses_) queues.push_back(use.queue);
  return queues;
}

}  // namespace ndcl::detail
