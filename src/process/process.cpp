#include "ndcl/process/process.hpp"

#include <fmt/format.h>

#include <list>

#include "data/header_fields.hpp"
#include "data/views.hpp"
#include "ndcl/core/error.hpp"
#include "process/graph_builder.hpp"
#include "process/kept_routines.hpp"
#include "process/planner.hpp"
#include "slabs/in_memory.hpp"

namespace ndcl {
namespace {

/// The same memory, with the shape that a plan has for it.
NDArray as_planned(const NDArray& array, const ArraySpec& spec) {
  NDArray view = detail::Views::whole(array);
  view.reshape(spec.shape);
  return view;
}

using Allocate = std::function<XData(const std::string& name, const ArrayInfo&)>;

/// A table's length is known only after the run, so it is copied into its array.
XData copied_table(const NDArray& table, const std::string& name, const Geometry& geometry,
                   const Allocate& allocate, bool is_row_major) {
  XData result = allocate(name, {table.spec(), geometry});
  const auto from = table.read<std::byte>();
  const auto to = result.array().overwrite<std::byte>();
  const std::size_t rows = table.shape()[0];
  const std::size_t size = size_of(table.dtype());
  for (std::size_t i = 0; i < table.count(); ++i)
    std::copy_n(&from[i * size], size,
                &to[(is_row_major ? i % rows * table.shape()[1] + i / rows : i) * size]);
  return result;
}

/// Is given an array for each port of the graph.
using RunOnArrays =
    std::function<void(const std::vector<NamedInput>&, const std::vector<NamedOutput>&)>;

Results run_on_arrays(const detail::Recorded& recorded, const NDArray& input,
                      const RunOptions& options, const Allocate& allocate, const RunOnArrays& run) {
  const detail::Graph& graph = recorded.graph;
  std::list<NDArray> views;
  std::vector<NamedInput> given;
  given.reserve(graph.inputs.size());
  for (const auto& [name, array] : graph.inputs) {
    const NDArray& own =
        name.empty() ? input : std::ranges::find(options.inputs, name, &NamedInput::name)->array;
    given.emplace_back(name, views.emplace_back(as_planned(own, graph.spec(array))));
  }

  const auto info_of = [&](const std::string& name) {
    return name.empty() ? recorded.outline.output : recorded.outline.named.at(name);
  };
  std::map<std::string, XData> made;
  std::vector<NamedOutput> wanted;
  wanted.reserve(graph.outputs.size());
  for (const auto& [name, array] : graph.outputs) {
    NDArray& view = views.emplace_back();
    if (!graph.tables.contains(array))
      view = as_planned((made[name] = allocate(name, info_of(name))).array(), graph.spec(array));
    wanted.push_back({name, view});
  }
  run(given, wanted);
  for (const auto& [name, array] : wanted) {
    if (!made.contains(name))
      made[name] = copied_table(array, name, info_of(name).geometry, allocate,
                                options.has_row_major_results);
  }
  XData output = std::move(made.extract("").mapped());
  return {std::move(output), std::move(made), recorded.outline.notes};
}

RunOnArrays in_slabs(const CLapp& app, const detail::Graph& graph, const RunOptions& options) {
  return [&](const std::vector<NamedInput>& inputs, const std::vector<NamedOutput>& outputs) {
    detail::Workers workers = detail::workers_on(app, options.progress);
    run_in_slabs(workers, graph, inputs, outputs);
  };
}

/// Null unless it fits the device.
std::shared_ptr<Plan> whole_plan(const CLapp& app, const detail::Graph& graph) {
  if (!fits_whole(app, graph)) return nullptr;
  try {
    auto plan = std::make_shared<Plan>(detail::Planner::plan(app, graph));
    return fits_whole(app, graph, plan->scratch_bytes()) ? plan : nullptr;
  } catch (const MemoryError&) {
    return nullptr;
  }
}

/// What is kept with the routine of a run.
struct KeptRun {
  PlanOptions options;
  /// Its graph has only the ports.
  detail::Recorded recorded;
  /// Shared, since std::any copies.
  std::shared_ptr<Plan> plan;
};

/// They take no part in a key, and a plan does not depend on them. An outline does.
bool have_same_headers(const PlanOptions& one, const PlanOptions& other) {
  const auto is_same = [](const Geometry& a, const Geometry& b) {
    return &detail::Fields::of(a) == &detail::Fields::of(b);
  };
  return is_same(one.geometry, other.geometry) &&
         std::ranges::equal(one.inputs, other.inputs, [&](const auto& a, const auto& b) {
           return is_same(a.second.geometry, b.second.geometry);
         });
}

std::string key_of_run(const Process& process, const ArraySpec& input, const PlanOptions& planned,
                       bool has_geometry, const RunOptions& options) {
  std::string key = detail::identity_of(process);
  if (key.empty()) return key;
  detail::append_keys(key, input, planned.geometry, planned.outputs, planned.follows_numpy,
                      has_geometry, options.has_row_major_results,
                      options.row_major_inputs.contains("in"));
  for (const auto& [name, info] : planned.inputs)
    detail::append_keys(key, name, info.spec, info.geometry,
                        options.row_major_inputs.contains(name));
  return key;
}

detail::PortOrders orders_for(const NDArray& input, const RunOptions& options) {
  detail::PortOrders orders;
  const auto note = [&](const std::string& name, const NDArray& array) {
    if (options.row_major_inputs.contains(name))
      orders.inputs[name] = reversed_order(array.shape().rank());
  };
  note("in", input);
  for (const NamedInput& one : options.inputs) note(one.name, one.array);
  if (options.has_row_major_results) {
    orders.of_output = [](const std::string& /*name*/, const Array& output) {
      return reversed_order(output.rank());
    };
  }
  return orders;
}

Results run_once(const Process& process, const Stream& stream, const NDArray& input,
                 const std::optional<Geometry>& geometry, const RunOptions& options) {
  PlanOptions planned{geometry.value_or(Geometry{}), {}, options.outputs, options.follows_numpy};
  for (const NamedInput& one : options.inputs) {
    if (!planned.inputs.emplace(one.name, ArrayInfo{one.array.spec(), one.geometry}).second)
      throw UsageError(fmt::format("two inputs are named {}", one.name));
  }
  const auto result_for = [&](const std::string& name, const ArrayInfo& info) {
    NDArray array = options.allocate ? options.allocate(name, info.spec) : NDArray(info.spec);
    if (array.spec() != info.spec) {
      throw UsageError(fmt::format("the result is {}, and the array for it is {}",
                                   to_string(info.spec), to_string(array.spec())));
    }
    return XData(std::move(array), info.geometry, name);
  };

  detail::KeptRoutine kept(
      stream, key_of_run(process, input.spec(), planned, geometry.has_value(), options));
  auto* run = std::any_cast<KeptRun>(&kept.details());
  if (run != nullptr) kept.routine()->take_scratch(stream);
  if (run == nullptr || !have_same_headers(run->options, planned)) {
    detail::Recorded recorded = detail::record_process(
        process, input.spec(), planned, geometry.has_value(), orders_for(input, options));
    auto plan = run != nullptr ? run->plan : whole_plan(kept.app_for_planning(), recorded.graph);
    if (!plan) {
      const CLapp app = stream.app();
      return run_on_arrays(recorded, input, options, result_for,
                           in_slabs(app, recorded.graph, options));
    }
    kept.keep({plan, &detail::Planner::routine_of(*plan)});
    recorded.graph.nodes.clear();
    recorded.graph.constants.clear();
    run = &kept.details().emplace<KeptRun>(
        KeptRun{std::move(planned), std::move(recorded), std::move(plan)});
  }
  kept.routine()->progress = options.progress;
  const auto whole = [&](const std::vector<NamedInput>& inputs,
                         const std::vector<NamedOutput>& outputs) {
    run->plan->run(stream, inputs.front().array, outputs.front().array,
                   {inputs.begin() + 1, inputs.end()}, {outputs.begin() + 1, outputs.end()});
  };
  return run_on_arrays(run->recorded, input, options, result_for, whole);
}

}  // namespace

Outline Process::outline(const ArraySpec& input, const PlanOptions& options) const {
  auto [graph, outline] = detail::record_process(*this, input, options, true);
  for (std::size_t axis = 0; axis < input.shape.rank(); ++axis)
    outline.reach.push_back(graph.reach(axis));
  return outline;
}

Plan Process::plan(const CLapp& app, const ArraySpec& input, const PlanOptions& options) const {
  return detail::Planner::plan(app, detail::Graph::of(*this, input, options));
}

NDArray Process::run(const Stream& stream, const NDArray& input,
                     const std::vector<NamedInput>& inputs) const {
  return run_once(*this, stream, input, {}, {inputs}).output.array();
}

XData Process::run(const Stream& stream, const XData& input,
                   const std::vector<NamedInput>& inputs) const {
  return run(stream, input, inputs, {}).output;
}

Results Process::run(const Stream& stream, const XData& input,
                     const std::vector<NamedInput>& inputs,
                     const std::vector<std::string>& outputs) const {
  return run_with(stream, input, {inputs, outputs});
}

Results Process::run_with(const Stream& stream, const XData& input,
                          const RunOptions& options) const {
  Results results = run_once(*this, stream, input.array(), input.geometry(), options);
  results.output.set_name(input.name());
  return results;
}

}  // namespace ndcl
