#include "slabs/files/runner.hpp"

#include <fmt/format.h>

#include "data/views.hpp"
#include "io/reader_state.hpp"
#include "ndcl/array/shaping.hpp"
#include "ndcl/core/error.hpp"
#include "process/graph_builder.hpp"
#include "process/planner.hpp"
#include "slabs/files/output_files.hpp"
#include "slabs/in_memory.hpp"

namespace ndcl {
namespace detail {
namespace {

const ArrayReader& reader_of(const FileJob& job, const std::string& name) {
  return name.empty() ? job.input() : job.named_inputs().at(name);
}

template <class Named>
std::vector<std::string> names_in(const std::vector<Named>& all) {
  std::vector<std::string> names(all.size());
  std::ranges::transform(all, names.begin(), &Named::name);
  return names;
}

ArrayId output_named(const Graph& graph, const std::string& name) {
  return std::ranges::find(graph.outputs, name, &Graph::Port::name)->array;
}

/// Its values as they lie in the file.
StoredArray values_in(const ArrayReader& reader) {
  return ReaderState::of(reader).open().in_best_order();
}

NDArray loaded(const ArrayReader& reader) {
  return ReaderState::of(reader).data ? reader.load().array() : values_in(reader).load();
}

/// For a rehearsal.
Source pattern_only(const ArrayReader& reader) {
  const ReaderState& state = ReaderState::of(reader);
  return {state.stored ? pattern_of(state.stored->in_best_order()) : memory_pattern(), {}};
}

/// By name, and with "" for the pipeline's own.
std::map<std::string, NDArray> run_whole(Plan& plan, const CLapp& app, const FileJob& job) {
  std::map<std::string, NDArray> results;
  std::vector<NamedOutput> outputs;
  for (const auto& [name, spec] : plan.named_outputs())
    outputs.push_back({name, results[name] = NDArray(spec)});
  std::map<std::string, NDArray> given;
  std::vector<NamedInput> inputs;
  for (const auto& [name, reader] : job.named_inputs())
    inputs.emplace_back(name, given[name] = loaded(reader));
  plan.run(app, loaded(job.input()), results[""] = NDArray(plan.output()), inputs, outputs);
  return results;
}

void check_outputs(const Graph& graph, const std::vector<NamedOutput>& outputs) {
  for (const NamedOutput& output : outputs) {
    const ArraySpec& result = graph.spec(output_named(graph, output.name));
    if (output.array.spec() != result && !graph.tables.contains(output_named(graph, output.name))) {
      throw UsageError(fmt::format("the steps give {}, and the output array {}is {}",
                                   to_string(result), output.name.empty() ? "" : output.name + " ",
                                   to_string(output.array.spec())));
    }
  }
}

/// With the graph's outputs in the order of the files'.
Job job_of(Graph graph, const FileJob& files, const std::function<Source(const ArrayReader&)>& open,
           std::vector<Target> targets) {
  std::vector<Source> sources;
  sources.reserve(graph.inputs.size());
  for (const auto& [name, array] : graph.inputs) sources.push_back(open(reader_of(files, name)));
  std::vector<Graph::Port> outputs;
  outputs.reserve(targets.size());
  for (const FileJob::Output& output : files.outputs())
    outputs.push_back({output.name, output_named(graph, output.name)});
  graph.outputs = std::move(outputs);
  return {std::move(graph), sources, std::move(targets)};
}

}  // namespace

SlabSummary Runner::run(const std::vector<NamedInput>& inputs,
                        const std::vector<NamedOutput>& outputs) {
  if (workers_.sharing().team.size > 1)
    throw UsageError("a team shares files, not arrays in memory; leave the team out for those");
  const std::vector<NamedInput> further_inputs(inputs.begin() + 1, inputs.end());
  const std::vector<NamedOutput> further_outputs(outputs.begin() + 1, outputs.end());
  PlanOptions options{inputs.front().geometry, {}, names_in(further_outputs)};
  for (const auto& [name, array, geometry] : further_inputs)
    options.inputs[name] = {array.spec(), geometry};
  const Graph graph = Graph::of(steps_, inputs.front().array.spec(), options);
  check_outputs(graph, outputs);
  if (Plan* const plan = workers_.plan_whole(graph)) {
    plan->run(workers_.apps().front(), inputs.front().array, outputs.front().array, further_inputs,
              further_outputs);
    return {plan->output(), {1}};
  }
  return run_in_slabs(workers_, graph, inputs, outputs);
}

Graph Runner::graph_of(const FileJob& job, MemoryOrders& outputs) const {
  PortOrders orders{{{"in", ReaderState::of(job.input()).best_order.axes()}}};
  for (const auto& [name, reader] : job.named_inputs())
    orders.inputs[name] = ReaderState::of(reader).best_order.axes();
  orders.of_output = [&](const std::string& name, const Array& output) {
    const Axes axes = axes_in_memory(output);
    return (outputs[name] = {output.shape(), {axes.begin(), axes.end()}}).axes();
  };
  return record_process(steps_, job.input().info().spec, job.plan_options(), true, orders).graph;
}

SlabSummary Runner::run(const FileJob& job) {
  const Outline outline = job.outline(steps_);
  MemoryOrders orders;
  const Graph graph = graph_of(job, orders);
  const Team& team = workers_.sharing().team;
  OutputFiles files(team, job, outline, std::move(orders));
  if (Plan* const plan = workers_.plan_whole(graph)) {
    Planner::routine_of(*plan).round_progress =
        [this, bytes = plan->input().bytes()](const Progress& rounds) {
          if (const auto& tell = workers_.sharing().progress)
            tell({bytes * rounds.done / rounds.total, bytes});
        };
    const std::map<std::string, NDArray> results = run_whole(*plan, workers_.apps().front(), job);
    // Saving may need room, so the inputs go first.
    workers_.apps().front().trim_pool();
    files.commit(results);
    return {outline.output.spec, {1}};
  }

  const std::vector<Target> targets = files.open(
      [&](const std::string& name) { return graph.tables.contains(output_named(graph, name)); });
  Schedule schedule(workers_, stashes_beside(team, files.neighbour()));
  schedule.rehearse(job_of(graph, job, pattern_only, targets));
  const auto open = [&](const ArrayReader& reader) {
    ReaderState& state = ReaderState::of(reader);
    return state.data ? source_in(state.data->array(), workers_.apps())
                      : source_in(values_in(reader));
  };
  SlabSummary summary = schedule.run(job_of(graph, job, open, targets));
  files.commit();
  summary.output = outline.output.spec;
  return summary;
}

void Runner::explain(const FileJob& job, const Schedule::Observer& show) {
  MemoryOrders orders;
  const Graph graph = graph_of(job, orders);
  if (const Plan* const plan = workers_.plan_whole(graph)) return show({*plan});
  const std::vector<Target> targets(job.outputs().size(), {file_pattern(), {}});
  Schedule(workers_, {file_pattern(), {}})
      .rehearse(job_of(graph, job, pattern_only, targets), show);
}

}  // namespace detail

SlabRunner::SlabRunner(std::vector<CLapp> apps, Pipeline steps, Sharing sharing)
    : runner_(std::make_unique<detail::Runner>(std::move(apps), std::move(steps),
                                               std::move(sharing))) {}

SlabRunner::SlabRunner(SlabRunner&&) noexcept = default;
SlabRunner& SlabRunner::operator=(SlabRunner&&) noexcept = default;
SlabRunner::~SlabRunner() = default;

SlabSummary SlabRunner::run(const std::string& input, const std::string& output,
                            const LoadOptions& load_options, const SaveOptions& save_options) {
  ArrayWriter writer(output, save_options);
  return run({ArrayReader(input, load_options), std::move(writer)});
}

SlabSummary SlabRunner::run(const FileJob& job) {
  return runner_->run(job);
}

void SlabRunner::explain(const FileJob& job, const std::function<void(const SlabRound&)>& show) {
  runner_->explain(job, show);
}

SlabSummary SlabRunner::run(const NDArray& input, NDArray& output,
                            const std::vector<NamedInput>& inputs,
                            const std::vector<NamedOutput>& outputs) {
  return run(XData(detail::Views::of(input)), output, inputs, outputs);
}

SlabSummary SlabRunner::run(const XData& input, NDArray& output,
                            const std::vector<NamedInput>& inputs,
                            const std::vector<NamedOutput>& outputs) {
  std::vector<NamedInput> all_inputs{{"", input.array(), input.geometry()}};
  std::vector<NamedOutput> all_outputs{{"", output}};
  std::ranges::copy(inputs, std::back_inserter(all_inputs));
  std::ranges::copy(outputs, std::back_inserter(all_outputs));
  return runner_->run(all_inputs, all_outputs);
}

}  // namespace ndcl
