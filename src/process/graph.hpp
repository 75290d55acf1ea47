#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "ndcl/process/pipeline.hpp"
#include "process/op.hpp"

namespace ndcl::detail {

/// An index into `Graph::arrays`.
using ArrayId = std::size_t;
constexpr ArrayId no_array = SIZE_MAX;

struct Node {
  std::shared_ptr<const Op> op;
  std::vector<ArrayId> inputs;
  /// Any but the first may be `no_array`, if nothing uses it.
  std::vector<ArrayId> outputs;

  [[nodiscard]] bool reads(ArrayId array) const;
  [[nodiscard]] bool writes(ArrayId array) const;
};

/// What is computed from what, as a list. Each array is written once, and before it is read.
struct Graph {
  struct Port {
    std::string name;
    ArrayId array;

    bool operator==(const Port&) const = default;
  };

  /// Without a geometry, no step is asked for one.
  static Graph of(const Process& process, const ArraySpec& input, const PlanOptions& options = {},
                  bool has_geometry = false);

  /// What a function records for one array. Both have their axes in the order of memory.
  static Graph of(const std::function<Array(Array)>& function, const ArraySpec& input);
  /// The same for several.
  using Function = std::function<std::vector<Array>(std::span<const Array>)>;
  static Graph of(const Function& function, const std::vector<ArraySpec>& inputs);

  [[nodiscard]] const ArraySpec& spec(ArrayId array) const { return arrays[array]; }
  [[nodiscard]] std::vector<ArraySpec> input_specs(const Node& node) const;
  [[nodiscard]] bool gives(ArrayId array) const;
  /// The index of the node that writes it.
  [[nodiscard]] std::size_t writer_of(ArrayId array) const;
  /// For each array, how often nodes and outputs name it.
  [[nodiscard]] std::vector<std::size_t> uses() const;

  /// Drops the nodes and the further outputs that no output depends on.
  void prune();

  /// Puts another graph, which reads `given`, in the place of a node.
  void replace(std::size_t node, const Graph& part, const std::vector<ArrayId>& given);

  /// The same graph for inputs of other shapes. Throws UsageError if an op cannot take them.
  [[nodiscard]] Graph with_inputs(const std::vector<ArraySpec>& specs) const;

  /// Of all outputs together, into the inputs. It is whole unless all the arrays can be cut like
  /// the first input.
  [[nodiscard]] Reach reach(std::size_t axis) const;

  /// The same for a cut of the arrays that have `length` on the axis, and are not needed whole.
  /// The ops that write `sums` reduce the axis, and give a result for each slab.
  [[nodiscard]] Reach reach(std::size_t axis, std::size_t length,
                            const std::set<ArrayId>& sums) const;

  /// For each array: whether it is read whole, or one that is follows from it.
  [[nodiscard]] std::vector<bool> needed_whole() const;

  /// Whether an op needs all of an array at once, as it does its weights.
  [[nodiscard]] bool is_read_whole(ArrayId array) const;

  /// Equal for graphs that the same routine serves, whatever their numbers are. Empty if there is
  /// no telling.
  [[nodiscard]] std::string key() const;

  /// Whether a plan for one serves the other.
  [[nodiscard]] bool has_work_of(const Graph& other) const;

  std::vector<ArraySpec> arrays;
  std::vector<Node> nodes;
  /// Of a pipeline, the first of each is the one without a name.
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  /// The arrays that the steps have brought with them.
  std::map<ArrayId, std::shared_ptr<const NDArray>> constants{};
  /// Arrays of one element, which kernels get as arguments.
  std::map<ArrayId, fusion::Number> numbers{};
  /// Those that have no rows until a run gives them some. See `Process::further_results`.
  std::set<ArrayId> tables{};
};

}  // namespace ndcl::detail
