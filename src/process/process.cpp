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

Results run_plan(const CLapp& app, Plan& plan, const Outline& outline, const NDArray& input,
                 const RunOptions& options, const Allocate& allocate) {
  std::list<NDArray> views;
  std::vector<NamedInput> given;
  given.reserve(options.inputs.size());
  for (const auto& [name, array, geometry] : options.inputs)
    given.push_back({name, views.emplace_back(as_planned(array, plan.named_inputs().at(name)))});

  std::map<std::string, ArraySpec> planned = plan.named_outputs();
  planned[""] = plan.output();
  const auto info_of = [&](const std::string& name) {
    return name.empty() ? outline.output : outline.named.at(name);
  };
  std::map<std::string, XData> made;
  std::vector<NamedOutput> wanted;
  wanted.reserve(planned.size());
  for (const auto& [name, spec] : planned) {
    const bool is_table = detail::Planner::routine_of(plan).gives_table(wanted.size());
    wanted.push_back(
        {name,
         views.emplace_back(
             is_table ? NDArray()
                      : as_planned((made[name] = allocate(name, info_of(name))).array(), spec))});
  }
  plan.run(app, as_planned(input, plan.input()), wanted.front().array, given,
           {wanted.begin() + 1, wanted.end()});
  for (const auto& [name, array] : wanted) {
    if (!made.contains(name))
      made[name] = copied_table(array, name, info_of(name).geometry, allocate,
                                options.has_row_major_results);
  }
  XData output = std::move(made.extract("").mapped());
  return {std::move(output), std::move(made), outline.notes};
}

Results run_once(const Process& process, const CLapp& app, const NDArray& input,
                 const std::optional<Geometry>& geometry, const RunOptions& options) {
  detail::PlanRequest request{
      input.spec(),
      {geometry.value_or(Geometry{}), {}, options.outputs, options.follows_numpy},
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
                           results = run_plan(app, plan, outline, input, options, result_for);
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
  return run_once(*this, app, input, {}, {inputs}).output.array();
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
