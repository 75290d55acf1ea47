#pragma once

#include <functional>

#include "ndcl/process/process.hpp"

namespace ndcl::detail {

struct PlanRequest {
  ArraySpec input;
  PlanOptions options;
  bool has_geometry;
  std::set<std::string> row_major_inputs{};
  bool has_row_major_results = false;
  /// Equal shapes may differ in it, and so do their results.
  std::size_t rank = input.shape.rank();

  bool operator==(const PlanRequest&) const = default;
};

/// The plans of recent calls to `Process::run`, on their CLapp's shelf. Between two runs their
/// scratch arrays are back in the pool.
class KeptPlans {
 public:
  /// Gives `work` a plan that no other thread has.
  static void use(const CLapp& app, const Process& process, const PlanRequest& request,
                  const std::function<void(const Progress&)>& progress,
                  const std::function<void(Plan&, const Outline&)>& work);
};

}  // namespace ndcl::detail
