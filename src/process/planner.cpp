#include "process/planner.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "ndcl/core/error.hpp"
#include "process/broadcast.hpp"
#include "process/hooks.hpp"
#include "process/map_pass.hpp"

namespace ndcl::detail {
namespace {

/// With two hooks of this many, a kernel's arguments stay within the 1 KiB that every device takes.
constexpr std::size_t max_hook_arguments = 28;
/// Bounds the size of one kernel, and with that the time to compile it.
constexpr std::size_t max_hook_functions = 32;

std::string describe(const std::vector<Pointwise>& load, const std::string& pass,
                     const std::vector<Pointwise>& store) {
  std::vector<std::string> parts;
  parts.reserve(load.size() + 1 + store.size());
  for (const Pointwise& function : load) parts.push_back(function.description);
  parts.push_back(pass);
  for (const Pointwise& function : store) parts.push_back(function.description);
  std::erase(parts, "");
  return parts.empty() ? "copy" : fmt::format("{}", fmt::join(parts, " + "));
}

}  // namespace

Planner::Planner(CLapp app, const ArraySpec& input, std::map<std::size_t, std::size_t> cut_axes)
    : app_(std::move(app)),
      spec_(input),
      cut_axes_(std::move(cut_axes)),
      pending_input_(input.dtype) {
  check_type(input.dtype, "the input");
}

Shape Planner::whole_shape() const {
  Shape shape = spec_.shape;
  for (const auto& [axis, length] : cut_axes_) shape = shape.with(axis, length);
  return shape;
}

void Planner::add(const Process& process) {
  const ArraySpec promised = process.output(spec_);
  check_type(promised.dtype,
             fmt::format("the result of '{}' on {}", process.text(), name_of(spec_.dtype)));
  process.build(*this);
  if (spec_ != promised) {
    throw UsageError(fmt::format("'{}' declares the output {}, but its passes give {}",
                                 process.text(), to_string(promised), to_string(spec_)));
  }
}

void Planner::add(Pointwise function) {
  check_type(function.output, function.description);
  std::size_t arguments = argument_count(function, spec_.shape);
  for (const Pointwise& earlier : pending_) arguments += argument_count(earlier, spec_.shape);
  if (arguments > max_hook_arguments || pending_.size() == max_hook_functions)
    add_hooked_pass("", spec_, make_map_pass);

  for (const auto& array : function.arrays) {
    check_broadcast(function.description, array.values->shape(), spec_.shape);
    check_type(array.values->dtype(), function.description);
    array.values->upload(app_);
  }
  spec_.dtype = function.output;
  pending_.push_back(std::move(function));
}

std::shared_ptr<const NDArray> Planner::branch(const Process& process) {
  // Branches hang on a pass that only maps, and later pointwise functions fold into that.
  if (stages_.empty() || stages_.back().branches.empty() || !pending_.empty())
    add_hooked_pass("", spec_, make_map_pass);
  Stage& stage = stages_.back();
  Planner builder(app_, stage.pass.input);
  for (const Pointwise& function : stage.load) builder.add(function);
  builder.add(process);
  const auto result = std::make_shared<NDArray>(builder.spec());
  stage.branches.push_back({std::make_shared<Plan>(builder.finish()), result});
  return result;
}

void Planner::report(std::string name, std::shared_ptr<const NDArray> values) {
  reports_.push_back({std::move(name), std::move(values)});
}

void Planner::add_stage(std::string description, const ArraySpec& output, PassMaker make,
                        PreparedPass prepared) {
  std::vector<Pointwise> load = place_pending(static_cast<bool>(make));
  stages_.push_back({{std::move(description), {spec_.shape, pending_input_}, output},
                     std::move(load),
                     {},
                     std::move(make),
                     std::move(prepared)});
  spec_ = output;
  pending_input_ = output.dtype;
}

/// Gives pending functions to the last stage's store hook, and returns those for the next load
/// hook.
std::vector<Pointwise> Planner::place_pending(bool next_has_hooks) {
  std::vector<Pointwise> functions = std::exchange(pending_, {});
  const bool last_has_hooks = !stages_.empty() && stages_.back().make;
  if (functions.empty() || (!last_has_hooks && next_has_hooks)) return functions;
  if (!last_has_hooks) {
    const ArraySpec spec{spec_.shape, pending_input_};
    stages_.push_back({{"", spec, spec}, {}, {}, make_map_pass, {}});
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

void Planner::check_type(DType dtype, std::string_view user) const {
  if (real_of(dtype) != DType::float64 || app_.device().has_double) return;
  throw DeviceError(fmt::format(
      "{} is {}, and {} has no double precision. ndcl never narrows it silently: choose a device "
      "that has it, such as the CPU, or store the data in single precision",
      user, name_of(dtype), app_.device().name));
}

Plan Planner::finish() {
  if (stages_.empty() && pending_.empty()) add_hooked_pass("", spec_, make_map_pass);
  place_pending(false);

  Plan plan;
  std::vector<ArraySpec> outputs;
  for (Stage& stage : stages_) {
    const Hooks hooks(stage.pass.input, stage.load, stage.pass.output, stage.store);
    const bool has_work = hooks.output().shape.count() > 0;
    PreparedPass prepared =
        stage.make && has_work ? stage.make(app_, hooks) : std::move(stage.prepared);
    for (const Branch& branch : stage.branches) {
      plan.passes_.insert(plan.passes_.end(), branch.plan->passes().begin(),
                          branch.plan->passes().end());
      plan.scratch_bytes_ += branch.plan->scratch_bytes() + branch.result->bytes();
    }
    if (!stage.branches.empty()) {
      prepared.run = [branches = stage.branches, then = std::move(prepared.run)](
                         const Stream& stream, const NDArray& input, NDArray& output) {
        for (const Branch& branch : branches) branch.plan->run(stream, input, *branch.result);
        then(stream, input, output);
      };
    }
    plan.passes_.push_back({describe(stage.load, stage.pass.description, stage.store),
                            hooks.input(), hooks.output(), std::move(prepared.source)});
    plan.functions_.push_back(std::move(prepared.run));
    plan.scratch_bytes_ += prepared.scratch_bytes;
    outputs.push_back(hooks.output());
  }
  plan.reports_ = std::move(reports_);
  plan.assign_targets(app_, outputs);
  return plan;
}

}  // namespace ndcl::detail
