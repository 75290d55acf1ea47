#pragma once

#include "ndcl/stream/slab_runner.hpp"
#include "process/combination.hpp"
#include "stream/crew.hpp"

namespace ndcl::detail {

/// A place for an array between two tasks.
struct Stash {
  Target target;
  /// Call it once all slabs are delivered. The source keeps the place alive.
  std::function<Source()> reopen;
};

struct Stashes {
  Pattern pattern;
  std::function<Stash(const ArraySpec&)> make;
};

/// Turns steps into tasks that fit. As many steps as can go together make one task, and its result
/// is stashed for the next.
class Schedule {
 public:
  using Observer = std::function<void(const Cut&, const Plan&)>;

  Schedule(Crew& crew, Stashes stashes) : crew_(crew), stashes_(std::move(stashes)) {}

  /// Plans every task and moves no data. Throws what `run` would for lack of memory.
  void rehearse(const Pipeline& steps, const ArraySpec& input, const Pattern& from,
                const Pattern& to, Observer observe = {});

  /// Follows a rehearsal.
  SlabSummary run(const Pipeline& steps, Source source, const Target& target);

 private:
  /// What is left to do.
  struct Job {
    Pipeline steps;
    Source source;
    const Target& target;
    bool is_done = false;
  };

  void finish(Job job);
  void advance(Job& job);
  [[nodiscard]] Task direct_task(const Job& job, std::size_t count) const;
  [[nodiscard]] std::optional<Task> summed_task(const Job& job, std::size_t count) const;
  [[nodiscard]] bool is_better_summed(const Job& job, std::size_t count) const;
  bool try_direct(Job& job, std::size_t count);
  bool try_summed(Job& job, std::size_t count);
  void carry_out(const Cut& cut, const Source& source, const Target& target);
  Source stashed(const ArraySpec& spec, const std::function<void(const Target&)>& fill);
  std::shared_ptr<const NDArray> summarise(const Pipeline& steps, const Source& source);

  Crew& crew_;
  Stashes stashes_;
  bool is_rehearsal_ = true;
  Observer observe_;
  Progress progress_;
  SlabSummary summary_;
};

}  // namespace ndcl::detail
