#pragma once

#include <map>
#include <mutex>

#include "stream/cut.hpp"
#include "stream/ends.hpp"

namespace ndcl::detail {

/// One device, ready for the slabs of a task. Each lane takes a slab all the way from the source
/// to the target, on a thread and a stream of its own, so that the lanes' stages overlap.
class Station {
 public:
  /// Plans, and throws as that does.
  Station(CLapp app, const Task& task, const Cut& cut);

  [[nodiscard]] const Plan& plan() const { return plan_; }

  /// Throws MemoryError.
  void add_lanes(std::size_t count);

  void run(std::size_t lane, const Slab& slab, const Source& source, const Target& target);

 private:
  struct Lane {
    Stream stream;
    NDArray input;
    NDArray output;
  };

  [[nodiscard]] Plan make_plan(const Task& task, const Cut& cut);

  CLapp app_;
  /// For each summed axis that is cut: which places of the window are in the slab's core.
  std::map<std::size_t, std::shared_ptr<NDArray>> masks_;
  Plan plan_;
  std::mutex plan_mutex_;
  std::vector<Lane> lanes_;
};

}  // namespace ndcl::detail
