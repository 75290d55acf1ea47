#pragma once

#include <set>
#include <string>

#include "process/graph.hpp"

namespace ndcl::detail {

/// A row-major array has the memory of an ordinary one with its axes reversed.
struct Reversal {
  /// Of all arrays, which get axes of length 1 at their end as needed.
  std::size_t rank;
  /// How many axes the step's input, or an operand that it reads whole, has.
  std::size_t used_axes;

  [[nodiscard]] int of(int axis) const { return static_cast<int>(rank) - 1 - axis; }
};

/// Rewrites a graph for ports that are row-major, whose shapes it reverses. A step works on the
/// reversed array if it can, and otherwise between permutations.
class RowMajorGraph {
 public:
  /// See `RunOptions`.
  static Graph of(const Graph& graph, const std::set<std::string>& inputs, bool has_results);

 private:
  explicit RowMajorGraph(const Graph& original);

  /// A new array with the reversed shape of the original's.
  ArrayId add_reversed(ArrayId array);
  /// The array that has the values of one of the original's, in that order.
  ArrayId in_order(ArrayId array, bool is_reversed);
  [[nodiscard]] std::shared_ptr<const Process> reversed_step(const Node& node) const;
  bool add_reversed_node(const Node& node);
  void add_node(const Node& node);

  const Graph& original_;
  Graph graph_;
  std::size_t rank_ = 1;
  /// The original's arrays that are there as they were, and the twins of those that are reversed.
  std::set<ArrayId> plain_;
  std::map<ArrayId, ArrayId> reversed_;
};

}  // namespace ndcl::detail
