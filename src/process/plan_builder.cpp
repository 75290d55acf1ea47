#include "ndcl/process/plan_builder.hpp"

#include <fmt/format.h>

#include "ndcl/core/error.hpp"
#include "process/hooks.hpp"
#include "process/map_pass.hpp"

namespace ndcl {
namespace {

std::string describe(const std::vector<Pointwise>& load, const std::string& pass,
                     const std::vector<Pointwise>& store) {
  std::vector<std::string> parts;
  for (const Pointwise& function : load) parts.push_back(function.description);
  parts.push_back(pass);
  for (const Pointwise& function : store) parts.push_back(function.description);
  std::erase(parts, "");
  return parts.empty() ? "copy" : fmt::format("{}", fmt::join(parts, " + "));
}

}  // namespace

PlanBuilder::PlanBuilder(CLapp app, const ArraySpec& input)
    : app_(std::move(app)), spec_(input), pending_input_(input.dtype) {
  check_type(input.dtype, "the input");
}

void PlanBuilder::add(const Process& process) {
  const ArraySpec promised = process.output(spec_);
  check_type(promised.dtype,
             fmt::format("the result of '{}' on {}", process.text(), name_of(spec_.dtype)));
  process.build(*this);
  if (spec_ != promised) {
    throw UsageError(fmt::format("'{}' declares the output {}, but its passes give {}",
                                 process.text(), to_string(promised), to_string(spec_)));
  }
}

void PlanBuilder::add(Pointwise function) {
  check_type(function.output, function.description);
  spec_.dtype = function.output;
  pending_.push_back(std::move(function));
}

void PlanBuilder::add_stage(std::string description, const ArraySpec& output, HookedPassMaker make,
                            PassFunction run) {
  std::vector<Pointwise> load = place_pending(static_cast<bool>(make));
  stages_.push_back({{std::move(description), {spec_.shape, pending_input_}, output},
                     std::move(load),
                     {},
                     std::move(make),
                     std::move(run)});
  spec_ = output;
  pending_input_ = output.dtype;
}

/// Gives pending functions to the last stage's store hook, and returns those for the next load
/// hook.
std::vector<Pointwise> PlanBuilder::place_pending(bool next_has_hooks) {
  std::vector<Pointwise> functions = std::exchange(pending_, {});
  const bool last_has_hooks = !stages_.empty() && stages_.back().make;
  if (functions.empty() || (!last_has_hooks && next_has_hooks)) return functions;
  if (!last_has_hooks) {
    const ArraySpec spec{spec_.shape, pending_input_};
    stages_.push_back({{"", spec, spec}, {}, {}, map_pass(app_), {}});
  }

  // Between two filters, cut where the array is narrowest. A store hook runs once for each element
  // and a load hook several times, so of equal cuts take the last.
  std::size_t cut = 0;
  for (std::size_t i = 0; i < functions.size(); ++i) {
    if (next_has_hooks && size_of(functions[i].output) > size_of(pending_input_)) continue;
    pending_input_ = functions[i].output;
    cut = i + 1;
  }
  const auto middle = functions.begin() + static_cast<std::ptrdiff_t>(cut);
  stages_.back().store.assign(functions.begin(), middle);
  return {middle, functions.end()};
}

void PlanBuilder::check_type(DType dtype, std::string_view user) const {
  if (real_of(dtype) != DType::float64 || app_.device().has_double) return;
  throw DeviceError(fmt::format(
      "{} is {}, and {} has no double precision. ndcl never narrows it silently: choose a device "
      "that has it, such as the CPU, or store the data in single precision",
      user, name_of(dtype), app_.device().name));
}

Plan PlanBuilder::finish() {
  if (stages_.empty() && pending_.empty()) add_hooked_pass("", spec_, map_pass(app_));
  place_pending(false);

  std::vector<Plan::Pass> passes;
  std::vector<PassFunction> functions;
  for (Stage& stage : stages_) {
    const detail::Hooks hooks(stage.pass.input, stage.load, stage.pass.output, stage.store);
    passes.push_back(
        {describe(stage.load, stage.pass.description, stage.store), hooks.input(), hooks.output()});
    const bool has_work = hooks.output().shape.count() > 0;
    functions.push_back(stage.make && has_work ? stage.make(hooks) : std::move(stage.run));
  }
  return {app_, std::move(passes), std::move(functions)};
}

}  // namespace ndcl
