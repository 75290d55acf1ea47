#include "process/planner.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "ndcl/core/error.hpp"
#include "process/broadcast.hpp"
#include "process/hooks.hpp"
#include "process/map_pass.hpp"
#include "process/resolver.hpp"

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

bool reads_varying_array(const Pointwise& function) {
  return std::ranges::any_of(function.arrays,
                             [](const auto& array) { return array.values->count() > 1; });
}

/// A run gives the named ones in this order.
std::vector<Graph::Port> by_name(std::vector<Graph::Port> ports) {
  std::ranges::sort(ports.begin() + 1, ports.end(), {}, &Graph::Port::name);
  return ports;
}

/// For each array, the last node that reads it. An operand counts as read after the node's input,
/// and a named output after all nodes.
std::map<ArrayId, std::size_t> last_uses(const Graph& graph) {
  std::map<ArrayId, std::size_t> last;
  for (std::size_t i = 0; i < graph.nodes.size(); ++i) {
    last[graph.nodes[i].input] = i;
    for (const Node::Read& operand : graph.nodes[i].operands) last[operand.array] = i + 1;
  }
  last[graph.outputs.front().array] = graph.nodes.size();
  for (const Graph::Port& port : std::span(graph.outputs).subspan(1)) last[port.array] = SIZE_MAX;
  return last;
}

}  // namespace

Plan Planner::plan(CLapp app, const Graph& graph, std::map<std::size_t, std::size_t> cut_axes) {
  Planner planner(std::move(app), std::move(cut_axes));
  Places places;
  for (const auto& [name, array] : by_name(graph.inputs)) {
    planner.check_type(graph.spec(array).dtype, "the input");
    planner.work_.inputs.push_back(places[array] = planner.add_place({graph.spec(array)}));
  }
  const ArrayId input = graph.inputs.front().array;
  planner.move_to(places[input], graph.arrays[input]);
  planner.add_graph(graph, places);
  planner.work_.outputs.push_back(planner.claim(graph.inputs.size()));
  const std::vector<Graph::Port> outputs = by_name(graph.outputs);
  for (const auto& [name, array] : std::span(outputs).subspan(1)) {
    planner.move_to(places.at(array), graph.arrays[array]);
    planner.work_.outputs.push_back(planner.claim(graph.inputs.size()));
  }
  return planner.finish(graph);
}

Shape Planner::whole_shape() const {
  Shape shape = spec().shape;
  for (const auto& [axis, length] : cut_axes_) shape = shape.with(axis, length);
  return shape;
}

void Planner::add(const Process& process) {
  Places places;
  add_graph(Graph::of(process, spec(), {geometry()}), places);
}

void Planner::add_graph(const Graph& graph, Places& places) {
  for (const auto& [array, values] : graph.constants) places[array] = add_constant(values);
  std::map<ArrayId, std::size_t> last_use = last_uses(graph);
  ArrayId current = graph.inputs.front().array;
  const auto go_to = [&](ArrayId next, std::size_t node) {
    if (last_use[current] > node) places[current] = settle();
    if (next != current) move_to(places.at(next), graph.arrays[next]);
  };
  for (std::size_t i = 0; i < graph.nodes.size(); ++i) {
    go_to(graph.nodes[i].input, i);
    add_node(graph, graph.nodes[i], places);
    current = graph.nodes[i].output;
  }
  go_to(graph.outputs.front().array, graph.nodes.size());
}

void Planner::add_node(const Graph& graph, const Node& node, Places& places) {
  const ArrayInfo& promised = graph.arrays[node.output];
  check_type(promised.spec.dtype,
             fmt::format("the result of '{}' on {}", node.step->text(), name_of(spec().dtype)));
  const Scope outer = std::exchange(scope_, {scope_.bindings, {}});
  for (const auto& [array, is_per_element, stand_in] : node.operands) {
    scope_.bindings.push_back({stand_in, places.at(array)});
    stand_ins_.emplace(stand_in.get(), scope_.bindings.back());
  }
  for (const auto& [name, array] : node.results)
    scope_.results[name] = places[array] =
        add_place({graph.spec(array), {}, graph.tables.contains(array)});

  node.step->build(*this);
  if (spec() != promised.spec) {
    throw UsageError(fmt::format("'{}' declares the output {}, but its passes give {}",
                                 node.step->text(), to_string(promised.spec), to_string(spec())));
  }
  if (!scope_.results.empty()) {
    throw UsageError(fmt::format("'{}' declares the result {}, but does not add it",
                                 node.step->text(), scope_.results.begin()->first));
  }
  cursor_.info.geometry = promised.geometry;
  scope_ = outer;
}

void Planner::add(Pointwise function) {
  const Shape& shape = spec().shape;
  check_type(function.output, function.description);
  std::size_t arguments = argument_count(function, shape);
  for (const Pointwise& earlier : cursor_.pending) arguments += argument_count(earlier, shape);
  if (arguments > max_hook_arguments || cursor_.pending.size() == max_hook_functions)
    add_hooked_pass("", spec(), make_map_pass);

  for (const auto& array : function.arrays) {
    check_broadcast(function.description, array.values->shape(), shape);
    check_type(array.values->dtype(), function.description);
    if (!is_stand_in(array.values)) array.values->upload(app_);
  }
  cursor_.info.spec.dtype = function.output;
  cursor_.pending.push_back(std::move(function));
}

void Planner::add_result_function(const std::string& name, PassFunction run) {
  const auto result = scope_.results.extract(name);
  if (result.empty()) return;
  work_.passes.push_back({{}, settle(), result.mapped(), scope_.bindings});
  stages_.push_back({name, work_.places[result.mapped()].spec, {}, {std::move(run)}, {}, {}});
}

std::shared_ptr<NDArray> Planner::scratch(const ArraySpec& spec) {
  const auto& binding =
      scope_.bindings.emplace_back(Routine::Binding{make_stand_in(spec), add_place({spec}), true});
  stand_ins_.emplace(binding.stand_in.get(), binding);
  return binding.stand_in;
}

std::shared_ptr<const NDArray> Planner::branch(const Process& process) {
  fold_pending(true);
  const Cursor trunk = cursor_;
  const PlaceId first = work_.places.size();
  add(process);
  Routine::Place& place = work_.places[claim(first)];
  place.own = std::make_shared<NDArray>(place.spec);
  place.own->upload(app_);
  own_bytes_ += place.spec.bytes();
  cursor_ = trunk;
  cursor_.follows_branch = true;
  return place.own;
}

std::shared_ptr<const NDArray> Planner::keep(Plan plan, const NDArray& input) {
  auto result = std::make_shared<NDArray>(plan.output());
  plan.run(app_, input, *result);
  app_.finish();
  own_bytes_ += result->bytes();
  return result;
}

PlaceId Planner::add_place(Routine::Place place) {
  work_.places.push_back(std::move(place));
  return work_.places.size() - 1;
}

PlaceId Planner::add_constant(const std::shared_ptr<const NDArray>& values) {
  // A step has handed one of its operands on to a process within it.
  if (is_stand_in(values)) return stand_ins_.at(values.get()).place;
  check_type(values->dtype(), "an operand");
  // An array is on one device at a time, and a process may be planned for several.
  const auto own = std::make_shared<NDArray>(values->clone());
  own->upload(app_);
  return add_place({own->spec(), own});
}

void Planner::add_stage(std::string description, ArraySpec output, PassMaker make,
                        PreparedPass prepared) {
  const bool has_hooks = static_cast<bool>(make);
  // Finding an element's place in a branch's summary takes divisions, too many for every load.
  const bool reads_summary = std::exchange(cursor_.follows_branch, false) &&
                             std::ranges::any_of(cursor_.pending, reads_varying_array);
  has_hooks && !reads_summary ? fold_pending(true) : static_cast<void>(settle());
  work_.passes.push_back({{},
                          cursor_.place,
                          add_place({output}),
                          has_hooks ? std::vector<Routine::Binding>() : scope_.bindings});
  stages_.push_back({std::move(description),
                     output,
                     std::move(make),
                     std::move(prepared),
                     std::exchange(cursor_.pending, {}),
                     {}});
  cursor_.place = work_.passes.back().target;
  cursor_.info.spec = output;
  is_open_ = has_hooks;
}

/// Gives pending functions to the last stage's store hook, but for those that are better in the
/// next load hook.
void Planner::fold_pending(bool next_has_hooks) {
  if (!std::exchange(is_open_, false)) return;
  // Between two filters, cut where the array is narrowest. A store hook runs once for each element
  // and a load hook several times, so of equal cuts take the last.
  std::vector<Pointwise>& pending = cursor_.pending;
  DType& stored = work_.places[cursor_.place].spec.dtype;
  auto cut = pending.begin();
  for (auto function = pending.begin(); function != pending.end(); ++function) {
    if (next_has_hooks && size_of(function->output) > size_of(stored)) continue;
    stored = function->output;
    cut = function + 1;
  }
  stages_.back().store.assign(pending.begin(), cut);
  pending.erase(pending.begin(), cut);
}

void Planner::move_to(PlaceId place, const ArrayInfo& info) {
  cursor_ = {place, info};
  is_open_ = false;
}

PlaceId Planner::settle() {
  if (!is_open_ && !cursor_.pending.empty()) {
    // All of them go into its store hook.
    std::vector<Pointwise> functions = std::exchange(cursor_.pending, {});
    const ArraySpec result = spec();
    add_hooked_pass("", work_.places[cursor_.place].spec, make_map_pass);
    cursor_.pending = std::move(functions);
    cursor_.info.spec = result;
  }
  fold_pending(false);
  return cursor_.place;
}

PlaceId Planner::claim(PlaceId first) {
  const PlaceId place = settle();
  if (place >= first && !work_.places[place].own && std::ranges::count(work_.outputs, place) == 0)
    return place;
  add_hooked_pass("", spec(), make_map_pass);
  return settle();
}

void Planner::check_type(DType dtype, std::string_view user) const {
  if (real_of(dtype) != DType::float64 || app_.device().has_double) return;
  throw PrecisionError(fmt::format(
      "{} is {}, and {} has no double precision. ndcl never narrows it silently: choose a device "
      "that has it, such as the CPU, or store the data in single precision",
      user, name_of(dtype), app_.device().name));
}

Plan Planner::finish(const Graph& graph) {
  Plan plan;
  plan.input_ = graph.spec(graph.inputs.front().array);
  plan.output_ = graph.spec(graph.outputs.front().array);
  for (const auto& [name, array] : std::span(graph.inputs).subspan(1))
    plan.named_inputs_[name] = graph.spec(array);
  for (const auto& [name, array] : std::span(graph.outputs).subspan(1))
    plan.named_outputs_[name] = graph.spec(array);

  for (std::size_t i = 0; i < stages_.size(); ++i) {
    Stage& stage = stages_[i];
    Routine::Pass& pass = work_.passes[i];
    const Hooks hooks(work_.places[pass.source].spec, stage.load, stage.result, stage.store);
    for (const auto& array : hooks.arrays()) {
      if (is_stand_in(array)) pass.bindings.push_back(stand_ins_.at(array.get()));
    }
    if (stage.make && stage.result.shape.count() > 0) stage.prepared = stage.make(app_, hooks);
    pass.run = std::move(stage.prepared.run);
    own_bytes_ += stage.prepared.scratch_bytes;
    plan.passes_.push_back({describe(stage.load, stage.description, stage.store), hooks.input(),
                            hooks.output(), std::move(stage.prepared.source)});
  }
  plan.routine_ = std::make_shared<Routine>(std::move(work_));
  plan.routine_->take_scratch(app_);
  plan.scratch_bytes_ = own_bytes_ + plan.routine_->scratch_bytes();
  return plan;
}

}  // namespace ndcl::detail
