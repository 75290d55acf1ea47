#include "process/lazy/backlog.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "core/per_thread.hpp"
#include "process/lazy/evaluation.hpp"
#include "runtime/allowance.hpp"

namespace ndcl::detail {
namespace {

constexpr std::size_t most_pending = 1024;
/// Of the arrays that only pending calls hold. A few may have any size.
constexpr std::size_t most_pinned_bytes = std::size_t{128} << 20;
constexpr std::size_t few_arrays = 3;

struct Recording {
  std::vector<std::weak_ptr<Lazy>> arrays;
  std::size_t new_bytes = 0;
  std::size_t pauses = 0;
};

Recording& recording() {
  return per_thread<Recording>();
}

/// One that a device could hardly hold is left to whoever reduces or saves it, and a file to
/// whoever reads it.
bool is_worth_evaluating(const Lazy& lazy) {
  return lazy.call && lazy.app && !lazy.is_table && !StoredOp::behind(lazy) &&
         lazy.spec.bytes() <=
             std::min(lazy.app->device().max_allocation_bytes, memory_limit(*lazy.app) / 8);
}

/// What the pending arrays of a thread have to do with each other. Hold `graph_mutex`.
class Pending {
 public:
  explicit Pending(const std::vector<std::weak_ptr<Lazy>>& recorded) {
    for (const std::weak_ptr<Lazy>& one : recorded) {
      if (LazyPointer lazy = one.lock(); lazy && is_worth_evaluating(*lazy))
        arrays_.push_back(std::move(lazy));
    }
    for (std::size_t i = 0; i < arrays_.size(); ++i) {
      const Call& call = *arrays_[i]->call;
      if (i > 0 && arrays_[i - 1]->call.get() == &call) continue;
      for (const LazyPointer& input : call.inputs) {
        Readers& readers = readers_[input.get()];
        readers = {&input, readers.count + 1, i};
      }
    }
  }

  [[nodiscard]] const std::vector<LazyPointer>& arrays() const { return arrays_; }

  [[nodiscard]] bool pins_too_much() const {
    std::size_t count = 0;
    std::size_t bytes = 0;
    for (const auto& [lazy, readers] : readers_) {
      if (!lazy->values || readers.pointer->use_count() > readers.count) continue;
      ++count;
      bytes += lazy->spec.bytes();
    }
    return count > few_arrays && bytes > most_pinned_bytes;
  }

  /// How many to evaluate: at least half, and so that the fewest bytes are needed by the rest. In a
  /// loop that is the same point of each round, so the same kernels serve again.
  [[nodiscard]] std::size_t best_cut() const {
    std::vector<std::int64_t> crossing(arrays_.size() + 2);
    for (std::size_t i = 0; i < arrays_.size(); ++i) {
      const auto bytes = static_cast<std::int64_t>(arrays_[i]->spec.bytes());
      crossing[i + 1] += bytes;
      crossing[needed_until(i) + 1] -= bytes;
    }
    std::partial_sum(crossing.begin(), crossing.end(), crossing.begin());
    std::size_t best = arrays_.size();
    for (std::size_t cut = best; 2 * cut >= arrays_.size() && cut > 0; --cut) {
      if (crossing[cut] < crossing[best]) best = cut;
    }
    return best;
  }

  /// Those before the cut that are needed after it. In place of a view, that is what it shows.
  [[nodiscard]] std::vector<LazyPointer> needed_after(std::size_t cut) const {
    std::vector<LazyPointer> needed;
    for (std::size_t i = 0; i < cut; ++i) {
      if (needed_until(i) >= cut) add_shown(arrays_[i], needed);
    }
    return needed;
  }

 private:
  struct Readers {
    const LazyPointer* pointer = nullptr;
    long count = 0;
    std::size_t last = 0;
  };

  /// The index of its last reader, or their number if something else holds it.
  [[nodiscard]] std::size_t needed_until(std::size_t index) const {
    const auto readers = readers_.find(arrays_[index].get());
    return readers == readers_.end() || arrays_[index].use_count() > readers->second.count + 1
               ? arrays_.size()
               : readers->second.last;
  }

  static void add_shown(const LazyPointer& lazy, std::vector<LazyPointer>& needed) {
    if (!is_worth_evaluating(*lazy)) return;
    const auto is_too_large = [](const LazyPointer& input) {
      return input->call && input->app && !is_worth_evaluating(*input);
    };
    if (!lazy->is_light_view() || std::ranges::any_of(lazy->call->inputs, is_too_large))
      return needed.push_back(lazy);
    for (const LazyPointer& input : lazy->call->inputs) add_shown(input, needed);
  }

  std::vector<LazyPointer> arrays_;
  std::unordered_map<const Lazy*, Readers> readers_;
};

/// Takes the arrays that are due off the recording.
std::vector<LazyPointer> take_due(Recording& own) {
  const std::scoped_lock lock(graph_mutex());
  const Pending pending(own.arrays);
  const bool is_due = 4 * pending.arrays().size() >= 3 * most_pending || pending.pins_too_much();
  const std::size_t cut = is_due ? pending.best_cut() : 0;
  own.arrays.assign(pending.arrays().begin() + static_cast<std::ptrdiff_t>(cut),
                    pending.arrays().end());
  own.new_bytes = 0;
  return pending.needed_after(cut);
}

}  // namespace

Backlog::Pause::Pause() {
  ++recording().pauses;
}

Backlog::Pause::~Pause() {
  --recording().pauses;
}

void Backlog::add(const LazyPointer& lazy) {
  recording().arrays.emplace_back(lazy);
}

void Backlog::count_new_bytes(std::size_t bytes) {
  recording().new_bytes += bytes;
}

void Backlog::bound() {
  Recording& own = recording();
  if (own.pauses > 0) return;
  if (own.arrays.size() < most_pending && own.new_bytes < most_pinned_bytes / 4) return;
  for (std::vector<LazyPointer> due = take_due(own); !due.empty();) {
    const CLapp app = *due.front()->app;
    const auto others = std::stable_partition(due.begin(), due.end(), [&](const LazyPointer& lazy) {
      return lazy->app->context()() == app.context()();
    });
    const Evaluation evaluation({due.begin(), others});
    // The device then works on one part while the next is recorded, and its queue stays short.
    app.stream().finish();
    evaluation.run();
    due.erase(due.begin(), others);
  }
}

}  // namespace ndcl::detail
