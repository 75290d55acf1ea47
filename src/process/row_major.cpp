#include "process/row_major.hpp"

#include <algorithm>
#include <numeric>

#include "ndcl/core/error.hpp"
#include "ndcl/core/parameters.hpp"
#include "process/operand_steps.hpp"
#include "process/resolver.hpp"

namespace ndcl {
namespace {

std::vector<int> numbers_in(const ParameterValue& value) {
  return ParameterType<std::vector<int>>::from_value(value, {});
}

ArraySpec reversed_spec(const ArraySpec& spec, std::size_t rank) {
  std::vector<std::size_t> lengths(rank);
  for (std::size_t axis = 0; axis < rank; ++axis) lengths[rank - 1 - axis] = spec.shape[axis];
  return {Shape(lengths), spec.dtype};
}

/// Whether each element depends only on those at its own position.
bool is_pointwise(const detail::Graph& graph, const detail::Node& node) {
  const ArraySpec& input = graph.spec(node.input);
  for (std::size_t axis = 0; axis < Shape::max_rank; ++axis) {
    if (node.step->reach(input, axis) != Reach{}) return false;
  }
  return input.shape == graph.spec(node.output).shape &&
         std::ranges::all_of(node.operands, &detail::Node::Read::is_per_element);
}

}  // namespace

bool Parameters::reverse_axes(const detail::Reversal& reversal) const {
  const Parameter* named = nullptr;
  std::size_t used_axes = reversal.used_axes;
  std::set<std::size_t> list_sizes;
  for (const Parameter& parameter : list_) {
    const ParameterValue value = parameter.value();
    if (parameter.kind == ParameterKind::axis) {
      if (!parameter.is_all_about_axes) return false;
      if (value.is_set() || (named == nullptr && parameter.is_list)) named = &parameter;
    } else if (const auto* const array = value.get_if<ParameterValue::Array>()) {
      used_axes = std::max(used_axes, (*array)->array().shape().significant_rank());
    } else if (const auto* const list = value.get_if<ParameterValue::List>()) {
      if (parameter.is_list && list->size() > 1) list_sizes.insert(list->size());
    }
  }
  if (named == nullptr || list_sizes.size() > (named->is_list ? 1 : 0)) return false;

  // Lists of values refer to the axes that are listed, so listing them all backwards is enough.
  std::vector<int> axes(list_sizes.empty() ? used_axes : *list_sizes.begin());
  std::iota(axes.begin(), axes.end(), 0);
  if (named->value().is_set()) {
    axes = numbers_in(named->value());
  } else if (axes.size() < used_axes) {
    return false;
  }
  for (int& axis : axes) axis = reversal.of(axis);
  if (std::ranges::min(axes) < 0) return false;
  named->assign(named->is_list ? ParameterValue(axes) : ParameterValue(axes.front()));
  return true;
}

namespace detail {

Graph RowMajorGraph::of(const Graph& graph, const std::set<std::string>& inputs, bool has_results) {
  RowMajorGraph rewriter(graph, has_results);
  for (auto& [name, array] : rewriter.graph_.inputs) {
    if (inputs.contains(name.empty() ? "in" : name)) {
      array = rewriter.add_reversed(array);
    } else {
      rewriter.plain_[array] = array;
    }
  }
  for (const Node& node : graph.nodes) {
    if (!node.arranging.empty()) {
      rewriter.arrangings_[node.output] = &node;
    } else if (!rewriter.add_reversed_node(node)) {
      rewriter.add_node(node);
    }
  }
  for (auto& [name, array] : rewriter.graph_.outputs) {
    if (!graph.tables.contains(array)) array = rewriter.in_order(array, has_results);
  }
  return std::move(rewriter.graph_);
}

RowMajorGraph::RowMajorGraph(const Graph& original, bool has_row_major_results)
    : original_(original), graph_(original), has_row_major_results_(has_row_major_results) {
  graph_.nodes.clear();
  for (const ArrayInfo& array : original.arrays) rank_ = std::max(rank_, array.spec.shape.rank());
  for (const Node& node : original.nodes) rank_ = std::max(rank_, node.arranging.size());
  for (const auto& [array, values] : original.constants) plain_[array] = array;
}

ArrayId RowMajorGraph::add_reversed(ArrayId array) {
  graph_.arrays.push_back({reversed_spec(original_.spec(array), rank_)});
  return reversed_[array] = graph_.arrays.size() - 1;
}

std::pair<ArrayId, AxisOrder> RowMajorGraph::source_for(ArrayId array, bool is_reversed) const {
  AxisOrder order(rank_);
  std::iota(order.begin(), order.end(), 0);
  if (is_reversed) std::ranges::reverse(order);
  while (!plain_.contains(array) && !reversed_.contains(array)) {
    const Node& node = *arrangings_.at(array);
    for (std::size_t& axis : order)
      axis = axis < node.arranging.size() ? node.arranging[axis] : axis;
    array = node.input;
  }
  AxisOrder turned = order;
  for (std::size_t& axis : turned) axis = rank_ - 1 - axis;
  if (reversed_.contains(array) && (!plain_.contains(array) || std::ranges::is_sorted(turned)))
    return {reversed_.at(array), turned};
  return {plain_.at(array), order};
}

std::optional<ArrayId> RowMajorGraph::found_in_order(ArrayId array, bool is_reversed) const {
  const auto [source, order] = source_for(array, is_reversed);
  return std::ranges::is_sorted(order) ? std::optional(source) : std::nullopt;
}

ArrayId RowMajorGraph::in_order(ArrayId array, bool is_reversed) {
  std::map<ArrayId, ArrayId>& known = is_reversed ? reversed_ : plain_;
  if (const std::optional<ArrayId> found = found_in_order(array, is_reversed)) {
    if (!is_reversed) graph_.arrays[*found].geometry = original_.arrays[array].geometry;
    return known[array] = *found;
  }
  const auto [source, order] = source_for(array, is_reversed);
  return known[array] = graph_.splice(graph_.nodes.size(), 0, Pipeline::parse(permuting(order)),
                                      source, is_reversed ? add_reversed(array) : array);
}

std::shared_ptr<const Process> RowMajorGraph::reversed_step(const Node& node) const {
  std::size_t used_axes =
      std::max<std::size_t>(1, original_.spec(node.input).shape.significant_rank());
  for (const Node::Read& operand : node.operands)
    used_axes = std::max(used_axes, original_.spec(operand.array).shape.significant_rank());
  auto step = node.step->reversed({rank_, used_axes});
  return step || !is_pointwise(original_, node) ? step : node.step;
}

bool RowMajorGraph::add_reversed_node(const Node& node) {
  const bool is_to_come =
      !plain_.contains(node.input) && has_row_major_results_ && !found_in_order(node.input, false);
  if ((!reversed_.contains(node.input) && !is_to_come) || !node.results.empty() || node.is_arranged)
    return false;
  Node turned = node;
  turned.step = reversed_step(node);
  if (!turned.step) return false;
  turned.input = in_order(node.input, true);
  for (Node::Read& operand : turned.operands)
    operand.array = in_order(operand.array, operand.is_per_element);
  try {
    graph_.rebind(turned);
    const ArraySpec expected = reversed_spec(original_.spec(node.output), rank_);
    if (turned.step->output(graph_.spec(turned.input)) != expected) return false;
  } catch (const UsageError&) {
    return false;  // It takes its parameters only as they were given.
  }
  turned.output = add_reversed(node.output);
  graph_.nodes.push_back(std::move(turned));
  return true;
}

void RowMajorGraph::add_node(Node node) {
  node.input = in_order(node.input, false);
  for (Node::Read& operand : node.operands) operand.array = in_order(operand.array, false);
  plain_[node.output] = node.output;
  for (const auto& [name, array] : node.results) plain_[array] = array;
  graph_.nodes.push_back(std::move(node));
}

}  // namespace detail
}  // namespace ndcl
