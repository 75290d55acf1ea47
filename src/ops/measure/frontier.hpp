#pragma once

#include <array>
#include <functional>

#include "ndcl/data/ndarray.hpp"
#include "process/machine.hpp"

namespace ndcl::detail {

/// Launches the rounds of a breadth-first search. See kernels/ops/measure/frontier.cl.
class Frontier {
 public:
  /// The host's side of `rounds_t`.
  struct Rounds {
    cl_int first, end, most, sharers;
  };

  /// A visit looks at so many neighbours, which a GPU's items may share.
  Frontier(const CLapp& app, std::size_t neighbours, bool are_shared);

  /// The kernels' `frontier_t`, with an empty first queue.
  NDArray& start();

  /// Goes on until a queue is empty, or for so many rounds.
  void search(const Kernel& kernel,
              const std::function<void(const Grid&, NDArray& state, Rounds)>& launch,
              int rounds = INT32_MAX);

 private:
  bool is_cpu_;
  std::size_t units_;
  std::size_t neighbours_;
  std::size_t sharers_;
  NDArray state_;
};

}  // namespace ndcl::detail
