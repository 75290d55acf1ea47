#include "process/step_builder.hpp"

#include "process/graph_builder.hpp"

namespace ndcl::detail {

void StepBuilder::add(const Process& process) {
  const Recorded recorded = record_process(process, spec(), {geometry_});
  value_ = planner_.add_graph(recorded.graph, std::array{value_}).front();
  geometry_ = recorded.outline.output.geometry;
}

void StepBuilder::add(Pointwise function) {
  fusion::Formula formula{std::move(function.description),
                          function.output,
                          std::move(function.expression),
                          {{"x", function.input.value_or(spec().dtype)}}};
  formula.meaning = function.meaning;
  std::vector<fusion::Value> inputs{value_};
  for (const auto& [name, dtype, value] : function.scalars) {
    formula.parameters.push_back({name, dtype});
    inputs.push_back(planner_.number(fusion::rounded_to(dtype, value)));
  }
  for (const auto& [name, values] : function.arrays) {
    formula.parameters.push_back({name, values->dtype()});
    inputs.push_back(planner_.constant(values));
  }
  value_ = planner_.function(std::make_shared<fusion::Formula>(std::move(formula)),
                             std::move(inputs), spec().shape);
}

std::shared_ptr<const NDArray> StepBuilder::branch(const Process& process) {
  StepBuilder side(planner_, value_, geometry_);
  side.add(process);
  return planner_.branch(side.value_);
}

Shape StepBuilder::whole_shape() const {
  Shape shape = spec().shape;
  for (const auto& [axis, length] : planner_.cut_axes()) shape = shape.with(axis, length);
  return shape;
}

std::shared_ptr<const NDArray> StepBuilder::keep(Plan plan, const NDArray& input) {
  auto result = std::make_shared<NDArray>(plan.output());
  plan.run(app(), input, *result);
  app().finish();
  planner_.adopt(result);
  return result;
}

void StepBuilder::add_hooked_pass(std::string description, const ArraySpec& output, PassMaker make,
                                  bool has_store_hook) {
  value_ = add_in_scope(
      {std::move(description), {value_}, {output}, std::move(make), {}, has_store_hook});
}

void StepBuilder::add_function(const std::string& description, const ArraySpec& output,
                               PassFunction run, std::size_t scratch_bytes) {
  value_ = add_in_scope({description, {value_}, {output}, {}, {std::move(run), "", scratch_bytes}});
}

void StepBuilder::add_result_function(const std::string& name, PassFunction run) {
  if (const auto wanted = missing_results_.extract(name))
    results_[name] = add_in_scope({name, {value_}, {wanted.mapped()}, {}, {std::move(run)}});
}

fusion::Value StepBuilder::add_in_scope(PassRequest request) {
  const Planner::Scope& scope = planner_.scope;
  for (const PassRequest::Operand& branch : scope.branches)
    request.after.push_back(branch.value.term);
  if (!request.make) {
    request.operands = scope.operands;
    request.scratch = scope.scratch;
    if (scope.last_pass) request.after.push_back(*scope.last_pass);
  }
  return planner_.pass(std::move(request)).front();
}

}  // namespace ndcl::detail
