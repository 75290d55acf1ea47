#pragma once

#include <functional>

#include "ndcl/process/process.hpp"

namespace ndcl::detail {

struct PlanRequest {
  ArraySpec input;
  PlanOptions options;
  bool has_geometry;

  bool operator==(const PlanRequest&) const = default;
};

/// The plans of recent calls to `Process::run`, on their CLapp's shelf. Between two runs their
/// scratch arrays are back in the pool.
class KeptPlans {
 public:
  /// Gives `work` a plan that no other thread has.
  static void use(const CLapp& app, const Process& process, const PlanRequest& request,
                  const std::function<void(Plan&, const Outline&)>& work);
};

}  // namespace ndcl::detail
