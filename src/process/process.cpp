#include "ndcl/process/process.hpp"

#include <fmt/format.h>

#include <list>

#include "data/views.hpp"
#include "ndcl/core/error.hpp"
#include "process/graph_builder.hpp"
#include "process/kept_plans.hpp"
#include "process/planner.hpp"

namespace ndcl {
namespace {

/// The same memory, with the shape that a plan has for it.
NDArray as_planned(const NDArray& array, const ArraySpec& spec) {
  NDArray view = detail::Views::whole(array);
  view.reshape(spec.shape);
  return view;
}

void run_plan(const CLapp& app, Plan& plan, const NDArray& input,
              const std::vector<NamedInput>& inputs, Results& results) {
  std::list<NDArray> views;
  std::vector<NamedInput> given;
  given.reserve(inputs.size());
  for (const auto& [name, array, geometry] : inputs)
    given.push_back({name, views.emplace_back(as_planned(array, plan.named_inputs().at(name)))});
  std::vector<NamedOutput> wanted;
  wanted.reserve(results.named.size());
  for (const auto& [name, spec] : plan.named_outputs())
    wanted.push_back({name, views.emplace_back(as_planned(results.named[name].array(), spec))});
  plan.run(app, as_planned(input, plan.input()), as_planned(results.output.array(), plan.output()),
           given, wanted);
}

Results run_once(const Process& process, const CLapp& app, const NDArray& input,
                 const std::optional<Geometry>& geometry, const RunOptions& options) {
  detail::PlanRequest request{input.spec(),
                              {geometry.value_or(Geometry{}), {}, options.outputs},
                              geometry.has_value(),
                              options.row_major_inputs,
                              options.has_row_major_results};
  for (const NamedInput& one : options.inputs) {
    if (!request.options.inputs.emplace(one.name, ArrayInfo{one.array.spec(), one.geometry}).second)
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
  Results results;
  detail::KeptPlans::use(app, process, request, options.progress,
                         [&](Plan& plan, const Outline& outline) {
                           results = {result_for("", outline.output), {}, outline.notes};
                           for (const auto& [name, spec] : plan.named_outputs())
                             results.named[name] = result_for(name, outline.named.at(name));
                           run_plan(app, plan, input, options.inputs, results);
                         });
  return results;
}

}  // namespace

Outline Process::outline(const ArraySpec& input, const PlanOptions& options) const {
  detail::GraphBuilder builder(*this, input, options, true);
  Outline outline = builder.outline();
  const detail::Graph graph = std::move(builder).graph();
  for (std::size_t axis = 0; axis < input.shape.rank(); ++axis)
    outline.reach.push_back(graph.reach(axis));
  return outline;
}

Plan Process::plan(const CLapp& app, const ArraySpec& input, const PlanOptions& options) const {
  return detail::Planner::plan(app, detail::Graph::of(*this, input, options));
}

NDArray Process::run(const CLapp& app, const NDArray& input,
                     const std::vector<NamedInput>& inputs) const {
  return std::move(run_once(*this, app, input, {}, {inputs}).output.array());
}

XData Process::run(const CLapp& app, const XData& input,
                   const std::vector<NamedInput>& inputs) const {
  return run(app, input, inputs, {}).output;
}

Results Process::run(const CLapp& app, const XData& input, const std::vector<NamedInput>& inputs,
                     const std::vector<std::string>& outputs) const {
  return run_with(app, input, {inputs, outputs});
}

Results Process::run_with(const CLapp& app, const XData& input, const RunOptions& options) const {
  Results results = run_once(*this, app, input.array(), input.geometry(), options);
  results.output.set_name(input.name());
  return results;
}

XData Process::run_on_kspace(const CLapp& app, const KData& input,
                             const Monitor& /*monitor*/) const {
  return run_once(*this, app, input.array(), Geometry{.axes = input.axes()}, {}).output;
}

void Process::join(detail::GraphBuilder& graph, const std::shared_ptr<const Process>& self) const {
  graph.add(self);
}

}  // namespace ndcl
