#include "ndcl/process/process.hpp"

#include <fmt/format.h>

#include "ndcl/core/error.hpp"
#include "process/graph_builder.hpp"
#include "process/kept_plans.hpp"
#include "process/planner.hpp"

namespace ndcl {
namespace {

Results run_once(const Process& process, const CLapp& app, const NDArray& input,
                 const std::vector<NamedInput>& inputs, detail::PlanRequest request) {
  for (const auto& [name, array, geometry] : inputs) {
    if (!request.options.inputs.emplace(name, ArrayInfo{array.spec(), geometry}).second)
      throw UsageError(fmt::format("two inputs are named {}", name));
  }
  Results results;
  detail::KeptPlans::use(app, process, request, [&](Plan& plan, const Outline& outline) {
    results.output = {NDArray(plan.output()), outline.output.geometry};
    std::vector<NamedOutput> outputs;
    for (const auto& [name, spec] : plan.named_outputs()) {
      XData& data = results.named[name] = {NDArray(spec), outline.named.at(name).geometry, name};
      outputs.push_back({name, data.array()});
    }
    plan.run(app, input, results.output.array(), inputs, outputs);
  });
  return results;
}

}  // namespace

Outline Process::outline(const ArraySpec& input, const PlanOptions& options) const {
  return detail::GraphBuilder(*this, input, options, true).outline();
}

Plan Process::plan(const CLapp& app, const ArraySpec& input, const PlanOptions& options) const {
  return detail::Planner::plan(app, detail::Graph::of(*this, input, options));
}

NDArray Process::run(const CLapp& app, const NDArray& input,
                     const std::vector<NamedInput>& inputs) const {
  return std::move(run_once(*this, app, input, inputs, {input.spec(), {}, false}).output.array());
}

XData Process::run(const CLapp& app, const XData& input,
                   const std::vector<NamedInput>& inputs) const {
  return run(app, input, inputs, {}).output;
}

Results Process::run(const CLapp& app, const XData& input, const std::vector<NamedInput>& inputs,
                     const std::vector<std::string>& outputs) const {
  const NDArray& array = input.array();
  Results results =
      run_once(*this, app, array, inputs, {array.spec(), {input.geometry(), {}, outputs}, true});
  results.output.set_name(input.name());
  return results;
}

XData Process::run_on_kspace(const CLapp& app, const KData& input,
                             const Monitor& /*monitor*/) const {
  const NDArray& array = input.array();
  return run_once(*this, app, array, {}, {array.spec(), {{.axes = input.axes()}}, true}).output;
}

void Process::join(detail::GraphBuilder& graph, const std::shared_ptr<const Process>& self) const {
  graph.add(self);
}

}  // namespace ndcl
