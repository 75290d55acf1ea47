#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>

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
  RowMajorGraph(const Graph& original, bool has_row_major_results);

  /// A new array with the reversed shape of the original's.
  ArrayId add_reversed(ArrayId array);
  /// The array that has the values of one of the original's, in that order.
  ArrayId in_order(ArrayId array, bool is_reversed);
  /// An array that is there already, and the permutation of it that gives those values.
  [[nodiscard]] std::pair<ArrayId, AxisOrder> source_for(ArrayId array, bool is_reversed) const;
  /// That array, if its memory is as it should be.
  [[nodiscard]] std::optional<ArrayId> found_in_order(ArrayId array, bool is_reversed) const;
  [[nodiscard]] std::shared_ptr<const Process> reversed_step(const Node& node) const;
  bool add_reversed_node(const Node& node);
  void add_node(Node node);

  const Graph& original_;
  Graph graph_;
  std::size_t rank_ = 1;
  bool has_row_major_results_;
  /// What holds the original's arrays as they were, and what holds them reversed.
  std::map<ArrayId, ArrayId> plain_;
  std::map<ArrayId, ArrayId> reversed_;
  /// The permutations for a step's arrangement, by their outputs. They join those between the two
  /// orders, and often cancel them.
  std::map<ArrayId, const Node*> arrangings_;
};

}  // namespace ndcl::detail
