// From a process to a graph, and from an array through a process to another.

#include <algorithm>
#include <numeric>

#include "ndcl/array/steps.hpp"
#include "process/graph_builder.hpp"
#include "process/lazy/evaluation.hpp"
#include "process/lazy/flatten.hpp"
#include "process/lazy/known_call.hpp"
#include "process/lazy/layout.hpp"

namespace ndcl {
namespace detail {
namespace {

MemoryAxes axes_for(const AxisOrder& order) {
  MemoryAxes axes = natural_axes();
  for (std::size_t place = 0; place < order.size(); ++place)
    axes.at(order[place]) = static_cast<std::uint8_t>(place);
  return axes;
}

Array input_like(const ArrayInfo& info, const PortOrders& orders, const std::string& name) {
  const auto& [shape, dtype] = info.spec;
  const MemoryAxes axes =
      axes_for(orders.inputs.contains(name) ? orders.inputs.at(name) : AxisOrder());
  return array_of(placeholder({in_memory(shape, axes), dtype}), shape, axes, shared(info.geometry));
}

}  // namespace

Recorded record_process(const Process& process, const ArraySpec& input, const PlanOptions& options,
                        bool has_geometry, const PortOrders& orders) {
  const Array first = input_like({input, options.geometry}, orders, "in");
  NamedArrays further;
  for (const auto& [name, info] : options.inputs) further[name] = input_like(info, orders, name);
  GraphBuilder builder(first, further, {has_geometry, options.follows_numpy});
  builder.follow(process);

  NamedArrays outputs = builder.finish(options.outputs);
  outputs[""] = builder.current();
  further[""] = first;
  std::vector<LazyPointer> roots;
  for (const auto& [name, array] : outputs) {
    const bool may_turn = orders.of_output && !state_of(array).lazy->is_table;
    const AxisOrder order = may_turn ? orders.of_output(name, array) : AxisOrder();
    roots.push_back(order.empty() ? natural(array) : dense(array, axes_for(order)));
  }

  const std::scoped_lock lock(graph_mutex());
  Flattened flat(roots);
  Graph& graph = flat.graph;
  for (const auto& [name, array] : further)
    graph.inputs.push_back({name, flat.id_of(state_of(array).lazy)});
  for (const auto& [name, array] : outputs)
    graph.outputs.push_back({name, flat.id_of(roots[graph.outputs.size()])});
  for (const ArrayId leaf : flat.leaves) {
    if (flat.arrays[leaf]->values) graph.constants[leaf] = flat.arrays[leaf]->values;
    if (flat.arrays[leaf]->values ||
        std::ranges::count(graph.inputs, leaf, &Graph::Port::array) > 0)
      continue;
    throw UsageError("a plan cannot read an array of the compiled function that it is made in");
  }
  graph.prune();
  return {std::move(graph), builder.outline()};
}

Graph Graph::of(const Process& process, const ArraySpec& input, const PlanOptions& options,
                bool has_geometry) {
  return record_process(process, input, options, has_geometry).graph;
}

ArraySpec output_in_graph(const Process& process, const ArraySpec& input) {
  return record_process(process, input, {}).outline.output.spec;
}

Reach reach_in_graph(const Process& process, const ArraySpec& input, std::size_t axis) {
  const Graph graph = Graph::of(process, input);
  // Whoever cuts the input cannot cut these.
  for (const auto& [array, values] : graph.constants) {
    if (values->shape()[axis] > 1 || graph.gives(array)) return {.whole = true};
  }
  return graph.reach(axis);
}

}  // namespace detail

Array operator|(Array input, const Pipeline& steps) {
  return apply_steps(std::move(input), steps, {}).output;
}

Applied apply_steps(Array input, const Pipeline& steps, const ApplyOptions& options) {
  const std::shared_ptr<const CLapp> app = state_of(input).lazy->app;
  const detail::KnownCall known(input, steps, options);
  if (std::optional<Applied> again = known.repeat()) return std::move(*again);
  Applied applied = [&] {
    detail::GraphBuilder builder(std::move(input), options.inputs,
                                 {.follows_numpy = options.follows_numpy});
    builder.follow(steps);
    return Applied{builder.current(), builder.finish(options.outputs), builder.notes()};
  }();
  known.remember(applied);
  const auto complete = [&](Array& array) {
    detail::ArrayState state = state_of(array);
    // What comes from a step's own array alone has no device yet.
    if (!state.lazy->app && !state.lazy->is_traced) state.lazy->app = app;
    if (state.lazy->is_table)
      array = array_of(detail::lazy_of(values_of(state.lazy), app), std::move(state.geometry));
  };
  complete(applied.output);
  for (auto& [name, array] : applied.named) complete(array);
  return applied;
}

}  // namespace ndcl
