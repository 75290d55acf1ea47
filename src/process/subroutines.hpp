#pragma once

#include <memory>
#include <vector>

#include "ndcl/process/plan_builder.hpp"
#include "process/graph.hpp"
#include "process/routine.hpp"

namespace ndcl::detail {

/// Graphs that one pass runs as it sees fit: again and again, or as the values demand. They run one
/// at a time, and share their scratch memory with each other and with the plan.
class Subroutines {
 public:
  /// Call it just before adding the pass.
  Subroutines(PlanBuilder& builder, const std::vector<Graph>& graphs);

  /// The outputs must not overlap the inputs.
  void run(std::size_t number, const Stream& stream, std::vector<const NDArray*> inputs,
           std::vector<NDArray*> outputs);

  /// For the pass to state.
  [[nodiscard]] std::size_t own_bytes() const;

 private:
  std::vector<std::shared_ptr<Routine>> routines_;
  std::vector<std::shared_ptr<NDArray>> scratch_;
};

}  // namespace ndcl::detail
