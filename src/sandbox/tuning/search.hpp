#pragma once

#include <chrono>
#include <functional>
#include <vector>

#include "ndcl/sandbox/tuner.hpp"

namespace ndcl::detail {

using VariantValues = std::map<std::string, std::string>;

/// "ROWS=4 local=32x4".
std::string describe_variant(const VariantValues& values);

/// With their ranks: the fastest first, and the rejected last.
std::vector<Variant> ranked(std::vector<Variant> variants);

/// Tries variants of ndcl's own kernels in turn, while its budget lasts.
class Search {
 public:
  /// Throws an Error to reject the variant.
  using Trial = std::function<KernelTiming(const VariantValues&)>;

  Search(double budget_seconds, TuneProgress progress);

  /// Returns the fastest first and the rejected last. A FileError ends the search, since no variant
  /// is the cause of it.
  std::vector<Variant> rank(const std::vector<VariantValues>& candidates, const Trial& trial);

  [[nodiscard]] bool is_spent() const;

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  double budget_seconds_;
  TuneProgress progress_;
  bool has_begun_ = false;
};

}  // namespace ndcl::detail
