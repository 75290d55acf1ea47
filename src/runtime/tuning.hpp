#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace ndcl::detail {

/// By name. A name may have a scope after a slash, such as the window that it is for.
using TuningValues = std::map<std::string, std::size_t>;

/// The values that are safe for a name on any array, which `ndcl tune` tries and a tuning table may
/// hold. Empty for a name that is not tuned that way.
std::vector<std::size_t> tuning_candidates(std::string_view name);

/// Values that replace the defaults a kernel's planner would choose for this device. They change
/// speed and never results. Set them before planning, from one thread.
class Tuning {
 public:
  /// The device's own defaults hold wherever no value is set.
  explicit Tuning(TuningValues defaults = {}) : defaults_(std::move(defaults)) {}

  void set(const std::string& name, std::size_t value) { values_[name] = value; }
  void assign(TuningValues values) { values_ = std::move(values); }

  /// Until called with null, each `get` leaves its name and its answer in `consulted`.
  void record_into(TuningValues* consulted) { consulted_ = consulted; }

  /// A value without a scope holds for every scope that has none of its own.
  [[nodiscard]] std::size_t get(const std::string& name, std::size_t fallback) const;

 private:
  TuningValues defaults_;
  TuningValues values_;
  TuningValues* consulted_ = nullptr;
};

}  // namespace ndcl::detail
