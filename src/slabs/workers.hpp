#pragma once

#include <memory>
#include <optional>

#include "slabs/cutter.hpp"
#include "slabs/lanes.hpp"

namespace ndcl::detail {

/// The devices of this rank. They stay ready for the last task, so that many arrays of one shape
/// share their plans. All ranks must make the same calls, and get the same cuts.
class Workers {
 public:
  Workers(std::vector<CLapp> apps, Sharing sharing);

  [[nodiscard]] const std::vector<CLapp>& apps() const { return apps_; }
  [[nodiscard]] const Sharing& sharing() const { return sharing_; }
  [[nodiscard]] const Allowance& allowance() const { return allowance_; }

  /// A plan for the whole arrays; null unless there is just one device, and they fit that.
  Plan* plan_whole(const Graph& graph);

  /// Gets ready for a task; null if no cut of it fits.
  const Cut* prepare(const Task& task);

  /// Of the task that is prepared.
  [[nodiscard]] const Plan& plan() const { return devices_.front()->plan(); }

  /// Does this rank's share of that task, and returns how many slabs each device took.
  std::vector<std::size_t> run(const std::vector<Source>& sources,
                               const std::vector<Target>& targets,
                               const std::function<void()>& count);

  /// Throws MemoryError with what the smallest cut of the task needs.
  [[noreturn]] void refuse(const Task& task);

  /// Gives back all memory.
  void clear();

 private:
  [[nodiscard]] std::size_t scratch_for(const Task& task, const Cut& cut);
  [[nodiscard]] bool try_lanes(std::size_t count);
  /// Gets ready for that cut, or else adds to the pressure.
  bool try_cut(const Task& task, const Cut& cut, Pressure& pressure);

  std::vector<CLapp> apps_;
  Sharing sharing_;
  Allowance allowance_;

  /// The last graph that was found too large to run whole.
  std::optional<Graph> too_large_;
  std::optional<Task> task_;
  /// One of these two is for that task.
  std::optional<Plan> whole_;
  std::optional<Cut> cut_;
  std::vector<std::unique_ptr<DeviceLanes>> devices_;
};

}  // namespace ndcl::detail
