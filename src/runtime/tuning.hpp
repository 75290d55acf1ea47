#pragma once

#include <cstddef>
#include <map>
#include <string>

namespace ndcl::detail {

/// Values that replace the defaults a kernel's planner would choose for this device. They change
/// speed and never results. Set them before planning, from one thread.
class Tuning {
 public:
  void set(const std::string& name, std::size_t value) { values_[name] = value; }
  void clear() { values_.clear(); }

  [[nodiscard]] std::size_t get(const std::string& name, std::size_t fallback) const {
    const auto found = values_.find(name);
    return found == values_.end() ? fallback : found->second;
  }

 private:
  std::map<std::string, std::size_t> values_;
};

}  // namespace ndcl::detail
