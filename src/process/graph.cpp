#include "process/graph.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "process/lazy/flatten.hpp"
#include "process/lazy/layout.hpp"

namespace ndcl::detail {
namespace {

bool spreads(const Reach& reach) {
  return reach.before + reach.after > 0;
}

/// `combine` gives the distances of the result from those of the two.
Reach joined(const Reach& a, const Reach& b, const auto& combine) {
  // A window cannot both end at the array's border and go on round it.
  if (a.whole || b.whole || (spreads(a) && spreads(b) && a.wraps != b.wraps))
    return {.whole = true};
  return {combine(a.before, b.before), combine(a.after, b.after), false,
          (spreads(a) && a.wraps) || (spreads(b) && b.wraps)};
}

Reach widest(const Reach& a, const Reach& b) {
  return joined(a, b, [](std::size_t one, std::size_t other) { return std::max(one, other); });
}

/// Follows the cut of one axis through a graph.
class Following {
 public:
  Following(const Graph& graph, std::size_t axis, std::size_t length)
      : graph_(graph),
        axis_(axis),
        length_(length),
        is_whole_(graph.needed_whole()),
        reaches_(graph.arrays.size()) {}

  [[nodiscard]] const Reach& reach_of(ArrayId array) const { return reaches_[array]; }

  /// False if the node cannot go along.
  bool add(const Node& node, bool is_summed) {
    if (is_whole_[node.outputs.front()]) return true;
    std::optional<Reach> read;
    for (std::size_t i = 0; i < node.inputs.size(); ++i) {
      const ArrayId array = node.inputs[i];
      if (node.op->reads_whole(i) || (length_of(array) == 1 && length_ != 1)) continue;
      if (length_of(array) != length_ || is_whole_[array]) return false;
      read = widest(read.value_or(Reach{}), reaches_[array]);
    }
    if (read && !is_summed)
      read = joined(*read, node.op->reach(graph_.input_specs(node), axis_), std::plus());
    for (const ArrayId output : node.outputs) {
      if (output == no_array) continue;
      reaches_[output] = read.value_or(Reach{});
      const bool fits = length_of(output) == (read ? length_ : 1) || (read && is_summed);
      if (reaches_[output].whole || !fits) return false;
    }
    return true;
  }

 private:
  [[nodiscard]] std::size_t length_of(ArrayId array) const {
    return graph_.spec(array).shape[axis_];
  }

  const Graph& graph_;
  std::size_t axis_;
  std::size_t length_;
  std::vector<bool> is_whole_;
  std::vector<Reach> reaches_;
};

}  // namespace

bool Node::reads(ArrayId array) const {
  return std::ranges::count(inputs, array) > 0;
}

bool Node::writes(ArrayId array) const {
  return std::ranges::count(outputs, array) > 0;
}

std::vector<ArraySpec> Graph::input_specs(const Node& node) const {
  std::vector<ArraySpec> specs(node.inputs.size());
  std::ranges::transform(node.inputs, specs.begin(), [&](ArrayId array) { return spec(array); });
  return specs;
}

bool Graph::gives(ArrayId array) const {
  return std::ranges::count(outputs, array, &Port::array) > 0;
}

std::size_t Graph::writer_of(ArrayId array) const {
  const auto writes = [array](const Node& node) { return node.writes(array); };
  return static_cast<std::size_t>(std::ranges::find_if(nodes, writes) - nodes.begin());
}

std::vector<std::size_t> Graph::uses() const {
  std::vector<std::size_t> counts(arrays.size());
  for (const Node& node : nodes) {
    for (const ArrayId input : node.inputs) ++counts[input];
  }
  for (const Port& port : outputs) ++counts[port.array];
  return counts;
}

void Graph::prune() {
  std::vector<bool> is_needed(arrays.size());
  for (const Port& port : outputs) is_needed[port.array] = true;
  const auto is_used = [&](ArrayId array) { return array != no_array && is_needed[array]; };
  std::vector<Node> kept;
  for (auto node = nodes.rbegin(); node != nodes.rend(); ++node) {
    if (std::ranges::none_of(node->outputs, is_used)) continue;
    for (ArrayId& output : std::span(node->outputs).subspan(1))
      output = is_used(output) ? output : no_array;
    for (const ArrayId input : node->inputs) is_needed[input] = true;
    kept.push_back(std::move(*node));
  }
  nodes.assign(std::make_move_iterator(kept.rbegin()), std::make_move_iterator(kept.rend()));
  const auto is_unused = [&](const auto& entry) { return !is_needed[entry.first]; };
  std::erase_if(constants, is_unused);
  std::erase_if(numbers, is_unused);
}

Graph Graph::of(const std::function<Array(Array)>& function, const ArraySpec& input) {
  return of([&](std::span<const Array> given) { return std::vector{function(given[0])}; },
            std::vector{input});
}

Graph Graph::of(const Function& function, const std::vector<ArraySpec>& inputs) {
  std::vector<LazyPointer> given;
  std::vector<Array> arguments;
  arguments.reserve(inputs.size());
  for (const ArraySpec& input : inputs)
    arguments.push_back(array_of(given.emplace_back(placeholder(input))));
  std::vector<LazyPointer> results;
  for (const Array& result : function(arguments)) results.push_back(dense(result, natural_axes()));
  const std::scoped_lock lock(graph_mutex());
  Flattened flat(results);
  for (const LazyPointer& one : given) flat.graph.inputs.push_back({"", flat.id_of(one)});
  for (const LazyPointer& one : results) flat.graph.outputs.push_back({"", flat.id_of(one)});
  for (const ArrayId leaf : flat.leaves) {
    if (flat.arrays[leaf]->values) flat.graph.constants[leaf] = flat.arrays[leaf]->values;
  }
  return std::move(flat.graph);
}

void Graph::replace(std::size_t node, const Graph& part, const std::vector<ArrayId>& given) {
  std::vector<ArrayId> ids(part.arrays.size());
  std::iota(ids.begin(), ids.end(), arrays.size());
  arrays.insert(arrays.end(), part.arrays.begin(), part.arrays.end());
  for (std::size_t i = 0; i < given.size(); ++i) ids[part.inputs[i].array] = given[i];
  for (const auto& [own, values] : part.constants) constants[ids[own]] = values;
  for (const auto& [own, number] : part.numbers) numbers[ids[own]] = number;
  for (const ArrayId table : part.tables) tables.insert(ids[table]);

  const std::vector<ArrayId> old = nodes[node].outputs;
  const auto rename = [&](ArrayId& array) {
    const auto found = std::ranges::find(old, array);
    if (found != old.end()) array = ids[part.outputs[found - old.begin()].array];
  };
  for (Node& later : std::span(nodes).subspan(node + 1))
    std::ranges::for_each(later.inputs, rename);
  for (Port& port : outputs) rename(port.array);

  std::vector<Node> added = part.nodes;
  for (Node& own : added) {
    for (std::vector<ArrayId>* const list : {&own.inputs, &own.outputs}) {
      for (ArrayId& array : *list) array = array == no_array ? array : ids[array];
    }
  }
  nodes.insert(nodes.erase(nodes.begin() + static_cast<std::ptrdiff_t>(node)), added.begin(),
               added.end());
}

Graph Graph::with_inputs(const std::vector<ArraySpec>& specs) const {
  Graph other = *this;
  for (std::size_t i = 0; i < specs.size(); ++i) other.arrays[inputs[i].array] = specs[i];
  for (const Node& node : nodes) {
    const std::vector<ArraySpec> own = node.op->outputs(other.input_specs(node));
    for (std::size_t i = 0; i < own.size(); ++i) {
      if (node.outputs[i] != no_array) other.arrays[node.outputs[i]] = own[i];
    }
  }
  return other;
}

bool Graph::is_read_whole(ArrayId array) const {
  return std::ranges::any_of(nodes, [&](const Node& node) {
    for (std::size_t i = 0; i < node.inputs.size(); ++i) {
      if (node.inputs[i] == array && node.op->reads_whole(i)) return true;
    }
    return false;
  });
}

std::vector<bool> Graph::needed_whole() const {
  std::vector<bool> is_whole(arrays.size());
  const auto is_given_whole = [&](ArrayId array) { return array != no_array && is_whole[array]; };
  for (auto node = nodes.rbegin(); node != nodes.rend(); ++node) {
    const bool runs_whole = std::ranges::any_of(node->outputs, is_given_whole);
    for (const ArrayId output : node->outputs) {
      if (output != no_array) is_whole[output] = runs_whole;
    }
    for (std::size_t i = 0; i < node->inputs.size(); ++i) {
      if (runs_whole || node->op->reads_whole(i)) is_whole[node->inputs[i]] = true;
    }
  }
  return is_whole;
}

Reach Graph::reach(std::size_t axis) const {
  const std::size_t length = spec(inputs.front().array).shape[axis];
  const std::vector<bool> is_whole = needed_whole();
  const auto stays = [&](const Node& node) {
    return is_whole[node.outputs.front()] ||
           (gives(node.outputs.front()) && spec(node.outputs.front()).shape[axis] != length);
  };
  return std::ranges::any_of(nodes, stays) ? Reach{.whole = true} : reach(axis, length, {});
}

Reach Graph::reach(std::size_t axis, std::size_t length, const std::set<ArrayId>& sums) const {
  Following following(*this, axis, length);
  for (const Node& node : nodes) {
    if (!following.add(node, sums.contains(node.outputs.front()))) return {.whole = true};
  }
  Reach total;
  for (const Port& port : outputs) total = widest(total, following.reach_of(port.array));
  return total;
}

std::string Graph::key() const {
  std::string all;
  all.reserve(64 * nodes.size());
  for (const Node& node : nodes) {
    if (!node.op->identify(all)) return "";
    append_keys(all, node.inputs, node.outputs);
  }
  for (const Port& port : inputs) append_keys(all, 'i', port.array, spec(port.array));
  for (const Port& port : outputs) append_keys(all, 'o', port.array);
  for (const auto& [array, number] : numbers) append_keys(all, 'n', array, spec(array));
  return constants.empty() ? all : "";
}

bool Graph::has_work_of(const Graph& other) const {
  const auto is_same = [](const Node& a, const Node& b) {
    std::array<std::string, 2> keys;
    return std::tie(a.inputs, a.outputs) == std::tie(b.inputs, b.outputs) &&
           (a.op == b.op ||
            (a.op->identify(keys[0]) && b.op->identify(keys[1]) && keys[0] == keys[1]));
  };
  return std::tie(arrays, inputs, outputs, constants, numbers) ==
             std::tie(other.arrays, other.inputs, other.outputs, other.constants, other.numbers) &&
         std::ranges::equal(nodes, other.nodes, is_same);
}

}  // namespace ndcl::detail
