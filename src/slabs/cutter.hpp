#pragma once

#include <optional>

#include "runtime/allowance.hpp"
#include "slabs/cut.hpp"
#include "slabs/task.hpp"

namespace ndcl::detail {

/// What planning has shown of a task's needs.
struct Pressure {
  /// For each element of a window.
  double scratch_bytes = 0;
  std::size_t most_elements = SIZE_MAX;
};

/// Chooses how to cut a task's input.
class Cutter {
 public:
  Cutter(const Task& task, const Allowance& allowance);

  /// The cut that promises the least time, if any fits.
  [[nodiscard]] std::optional<Cut> best(const Pressure& pressure = {}) const;
  [[nodiscard]] const Cut& smallest() const { return path_.back(); }

  /// What a device holds besides scratch arrays, and the largest array between any two steps.
  [[nodiscard]] static std::size_t lane_bytes(const Cut& cut);
  [[nodiscard]] std::size_t largest_array(const Cut& cut) const;

 private:
  [[nodiscard]] bool suits_steps(const Cut& cut) const;
  [[nodiscard]] std::optional<Cut> narrowed(const Cut& cut) const;
  [[nodiscard]] double slab_price(const Cut& cut) const;
  [[nodiscard]] double total_price(const Cut& cut) const;

  const Task& task_;
  const Allowance& allowance_;
  /// The bytes of the largest array that a step writes, for each element of the input.
  double widest_ = 0;
  /// Ever smaller windows, from the whole array on.
  std::vector<Cut> path_;
};

}  // namespace ndcl::detail
