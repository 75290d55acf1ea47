#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "data/axis_order.hpp"
#include "ndcl/process/pipeline.hpp"

namespace ndcl::detail {

/// A place in `Graph::arrays`.
using ArrayId = std::size_t;

/// A step whose parameters are looked up, and the arrays that it reads and writes.
struct Node {
  struct Read {
    ArrayId array;
    bool is_per_element;
    /// What the step's Operand holds.
    std::shared_ptr<NDArray> stand_in;
  };

  std::shared_ptr<const Process> step;
  ArrayId input;
  ArrayId output;
  std::vector<Read> operands{};
  /// The further results that are used.
  std::map<std::string, ArrayId> results{};
  /// Whether its input has been put in a `Arrangement`, so the order in memory matters.
  bool is_arranged = false;
  /// Set if it is the permutation into or out of that.
  AxisOrder arranging{};

  [[nodiscard]] bool reads(ArrayId array) const;
  [[nodiscard]] bool writes(ArrayId array) const;
};

/// A pipeline without its names: what is computed from what. Each array is written once. Since a
/// run changes the stand-ins, two plans must not share them; `with_inputs` gives new ones.
struct Graph {
  struct Port {
    std::string name;
    ArrayId array;

    bool operator==(const Port&) const = default;
  };

  /// Without a geometry, no step is asked for one.
  static Graph of(const Process& process, const ArraySpec& input, const PlanOptions& options = {},
                  bool has_geometry = false);

  [[nodiscard]] const ArraySpec& spec(ArrayId array) const { return arrays[array].spec; }
  [[nodiscard]] bool gives(ArrayId array) const;

  /// Drops the steps and the further results that no output depends on.
  void prune();

  /// Puts a line of steps in place of `count` nodes from `position`, or before it. Gives the array
  /// that they write, which is `to` if that is set.
  ArrayId splice(std::size_t position, std::size_t count, const Pipeline& steps, ArrayId from,
                 std::optional<ArrayId> to = {});

  /// The first nodes. Its inputs are all that they read, constants too, and its outputs what they
  /// write for the other nodes and for `outputs`, the latest first.
  [[nodiscard]] Graph first(std::size_t count) const;

  /// Gives a node's step new stand-ins, with the shapes that its operands have now.
  void rebind(Node& node) const;

  /// The same graph for inputs of other shapes. Throws UsageError if a step cannot take them.
  [[nodiscard]] Graph with_inputs(const std::vector<ArraySpec>& specs) const;

  /// Of all outputs together, into the inputs. It is whole unless all the arrays can be cut alike.
  [[nodiscard]] Reach reach(std::size_t axis) const;

  /// Whether a step needs all of an array at once, as it does its weights.
  [[nodiscard]] bool is_read_whole(ArrayId array) const;

  /// Whether a plan for one serves the other.
  [[nodiscard]] bool has_work_of(const Graph& other) const;

  std::vector<ArrayInfo> arrays;
  std::vector<Node> nodes;
  /// The first of each is the one without a name.
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  /// The arrays that the steps have brought with them.
  std::map<ArrayId, std::shared_ptr<const NDArray>> constants;
  /// Those that have no rows until a run gives them some. See `Process::further_results`.
  std::set<ArrayId> tables{};
};

}  // namespace ndcl::detail
