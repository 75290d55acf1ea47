#pragma once

#include <array>

#include "process/subroutines.hpp"

namespace ndcl::detail {

/// Array code that a pass repeats. The result is the first array of its last state.
class Iteration {
 public:
  /// From the builder's array and the operands, `start` gives so many constants and then a state.
  /// From the builder's array and all those, `step` gives the next state. Call it just before
  /// adding the pass.
  Iteration(PlanBuilder& builder, const Graph::Function& start, const Graph::Function& step,
            std::size_t steps, std::size_t constants = 0,
            std::vector<std::shared_ptr<const NDArray>> operands = {});

  void operator()(const Stream& stream, const NDArray& input, NDArray& result);

  /// For the pass to state.
  [[nodiscard]] std::size_t own_bytes() const { return routines_->own_bytes(); }

 private:
  using Arrays = std::vector<std::shared_ptr<NDArray>>;

  std::size_t steps_;
  std::vector<std::shared_ptr<const NDArray>> operands_;
  Arrays constants_;
  /// They take turns. The first has null in the result's place.
  std::array<Arrays, 2> states_;
  std::shared_ptr<Subroutines> routines_;
  Routine::Pace pace_;
};

}  // namespace ndcl::detail
