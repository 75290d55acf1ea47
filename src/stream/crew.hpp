#pragma once

#include <memory>
#include <optional>

#include "stream/cutter.hpp"
#include "stream/station.hpp"

namespace ndcl::detail {

/// The devices of this rank. They stay ready for the last task, so that many arrays of one shape
/// share their plans. All ranks must make the same calls, and get the same cuts.
class Crew {
 public:
  Crew(std::vector<CLapp> apps, Sharing sharing);

  [[nodiscard]] const std::vector<CLapp>& apps() const { return apps_; }
  [[nodiscard]] const Sharing& sharing() const { return sharing_; }
  [[nodiscard]] const Allowance& allowance() const { return allowance_; }

  /// A plan for the whole array; null unless there is just one device, and it fits that.
  Plan* plan_whole(const Pipeline& steps, const ArraySpec& input);

  /// Gets ready for a task; null if no cut of it fits.
  const Cut* prepare(const Task& task);

  /// Of the task that is prepared.
  [[nodiscard]] const Plan& plan() const { return stations_.front()->plan(); }

  /// Does this rank's share of that task, and returns how many slabs each device took.
  std::vector<std::size_t> run(const Source& source, const Target& target,
                               const std::function<void()>& count);

  /// Throws MemoryError with what the smallest cut of the task needs.
  [[noreturn]] void refuse(const Task& task);

  /// Gives back all memory.
  void clear();

 private:
  [[nodiscard]] std::size_t scratch_for(const Task& task, const Cut& cut);
  [[nodiscard]] bool try_lanes(std::size_t count);
  /// Gets ready for that cut, or else adds to the pressure.
  bool try_cut(const Task& task, const Cutter& cutter, const Cut& cut, Pressure& pressure);

  std::vector<CLapp> apps_;
  Sharing sharing_;
  Allowance allowance_;

  std::optional<Task> task_;
  /// One of these two is for that task.
  std::optional<Plan> whole_;
  std::optional<Cut> cut_;
  std::vector<std::unique_ptr<Station>> stations_;
};

}  // namespace ndcl::detail
