#include "process/planner.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "data/views.hpp"
#include "ndcl/core/error.hpp"
#include "process/assembler.hpp"
#include "process/broadcast.hpp"
#include "process/gather_pass.hpp"
#include "process/place_pass.hpp"
#include "process/resolver.hpp"

namespace ndcl::detail {
namespace {

using fusion::Term;
using fusion::TermId;
using fusion::ViewAxis;

std::shared_ptr<const fusion::Formula> copying(DType dtype) {
  return std::make_shared<fusion::Formula>(fusion::Formula{"", dtype, "x", {{"x", dtype}}});
}

bool moves_nothing(const std::vector<ViewAxis>& axes, std::size_t source_count) {
  std::size_t stride = 1;
  for (const ViewAxis& axis : axes) {
    if (axis.start != 0 || axis.most_shift != 0 || axis.length != axis.source_length ||
        (axis.length > 1 && (axis.step != 1 || axis.dilation != 1 || axis.source_stride != stride)))
      return false;
    stride *= axis.length;
  }
  return stride == source_count;
}

/// Whether neighbours in the source would be read by kernels' packs far apart.
bool changes_fastest_axis(std::vector<ViewAxis> axes) {
  std::erase_if(axes, [](const ViewAxis& axis) { return axis.length == 1 || axis.step == 0; });
  return std::ranges::min_element(axes, {}, &ViewAxis::source_stride) != axes.begin();
}

}  // namespace

std::shared_ptr<Routine> Planner::routine(CLapp app, const Graph& graph, CutAxes cut_axes) {
  Planner planner(std::move(app), std::move(cut_axes));
  std::vector<Value> inputs;
  for (const auto& [name, array] : graph.inputs) {
    planner.check_type(graph.spec(array).dtype, [] { return "the input"; });
    inputs.push_back(planner.array({graph.spec(array)}));
    planner.work_.inputs.push_back(planner.places_.at(inputs.back().term));
  }
  // They are the first terms of their kind.
  const std::vector<Value> outputs = planner.add_graph(graph, inputs);
  for (auto number = planner.numbers_.begin(); planner.work_.numbers.size() < graph.numbers.size();)
    planner.work_.numbers.push_back(number++->second);

  std::vector<TermId> wanted;
  for (const Graph::Port& port : graph.outputs) {
    const Value& value = outputs[wanted.size()];
    wanted.push_back(
        planner.placed(value, {value.spec, {}, graph.tables.contains(port.array)}).term);
    planner.work_.outputs.push_back(planner.places_.at(wanted.back()));
  }
  Assembler(planner).assemble(wanted);
  return std::make_shared<Routine>(std::move(planner.work_));
}

Plan Planner::plan(const CLapp& app, Graph graph, CutAxes cut_axes) {
  Plan plan;
  // A run gives the named ones in this order.
  for (auto [ports, first, named] : {std::tie(graph.inputs, plan.input_, plan.named_inputs_),
                                     std::tie(graph.outputs, plan.output_, plan.named_outputs_)}) {
    std::ranges::sort(ports.begin() + 1, ports.end(), {}, &Graph::Port::name);
    first = graph.spec(ports.front().array);
    for (const auto& [name, array] : std::span(ports).subspan(1)) named[name] = graph.spec(array);
  }
  plan.routine_ = routine(app, graph, std::move(cut_axes));
  plan.routine_->take_scratch(app);
  plan.passes_ = plan.routine_->work().descriptions;
  plan.scratch_bytes_ = plan.routine_->work().own_bytes + plan.routine_->scratch_bytes();
  return plan;
}

std::vector<fusion::Value> Planner::add_graph(const Graph& graph, std::span<const Value> inputs) {
  std::vector<Value> values(graph.arrays.size());
  for (const auto& [array, own] : graph.numbers)
    values[array] = {number(own).term, graph.spec(array)};
  for (const auto& [array, own] : graph.constants) values[array] = constant(own);
  for (std::size_t i = 0; i < inputs.size(); ++i) values[graph.inputs[i].array] = inputs[i];

  const std::vector<std::size_t> uses = graph.uses();
  for (const Node& node : graph.nodes) {
    std::vector<Value> own(node.inputs.size());
    std::ranges::transform(node.inputs, own.begin(), [&](ArrayId array) { return values[array]; });
    const std::vector<Value> results = lower(graph, node, own);
    for (std::size_t i = 0; i < node.outputs.size(); ++i) {
      const ArrayId array = node.outputs[i];
      if (array == no_array) continue;
      values[array] = {results[i].term, graph.spec(array)};
      if (uses[array] > 1) shared_.insert(results[i].term);
    }
  }
  std::vector<Value> outputs(graph.outputs.size());
  std::ranges::transform(graph.outputs, outputs.begin(),
                         [&](const Graph::Port& port) { return values[port.array]; });
  return outputs;
}

std::vector<fusion::Value> Planner::lower(const Graph& graph, const Node& node,
                                          std::span<const Value> inputs) {
  std::vector<bool> wanted(node.outputs.size());
  std::string key;
  for (std::size_t i = 0; i < wanted.size(); ++i)
    append_key(key, static_cast<bool>(wanted[i] = node.outputs[i] != no_array));
  for (const auto& [term, spec] : inputs) {
    append_key(key, term);
    append_key(key, spec);
  }
  const bool has_key = node.op->identify(key);
  if (const auto known = lowered_.find(key); has_key && known != lowered_.end()) {
    shared_.insert(known->second.front().term);
    return known->second;
  }

  check_type(graph.spec(node.outputs.front()).dtype, [&] {
    return fmt::format("the result of '{}'{}", node.op->text(),
                       inputs.empty() ? "" : fmt::format(" on {}", name_of(inputs[0].spec.dtype)));
  });
  const Scope outer = scope;
  std::vector<Value> results = node.op->lower(*this, inputs, wanted);
  const bool shares_state = !outer.scratch.empty() || outer.last_pass;
  scope = {outer.operands, outer.scratch, outer.branches,
           shares_state ? scope.last_pass : std::nullopt};
  if (has_key) lowered_[key] = results;
  return results;
}

fusion::Value Planner::add(Term term) {
  Ancestry own;
  for (const TermId input : term.inputs) {
    const auto& [passes, sources, largest] = ancestries_[input];
    own = {std::max(own.passes, passes), own.sources | sources,
           std::max(own.largest_source, largest)};
  }
  if (term.kind == Term::Kind::array || term.kind == Term::Kind::result)
    own = {own.passes + term.inputs.size(), std::uint64_t{1} << terms_.size() % 64, term.count()};
  ancestries_.push_back(own);
  terms_.push_back(std::move(term));
  return {terms_.size() - 1, terms_.back().spec};
}

fusion::Value Planner::array(Routine::Place place) {
  const Value value = add({Term::Kind::array, place.spec});
  places_[value.term] = work_.places.size();
  work_.places.push_back(std::move(place));
  return value;
}

fusion::Value Planner::number(const fusion::Number& number) {
  check_type(fusion::type_of(number), [] { return "a number"; });
  const Value value = add({Term::Kind::number, {{}, fusion::type_of(number)}});
  numbers_[value.term] = std::make_shared<fusion::Number>(number);
  return value;
}

fusion::Value Planner::constant(const std::shared_ptr<const NDArray>& array) {
  for (const auto* const known : {&scope.operands, &scope.branches}) {
    for (const auto& [stand_in, value] : *known) {
      if (stand_in == array) return value;
    }
  }
  if (is_stand_in(array)) throw UsageError("only a pass can read a scratch array");
  check_type(array->dtype(), [] { return "an operand"; });
  for (const auto& [whole, value] : scope.branches) {
    if (!whole->overlaps(*array)) continue;
    // It is a part of that, which a pass without work seems to write.
    const auto own = std::make_shared<NDArray>(Views::of(*array));
    return placed(pass({"", {value}, {own->spec()}}).front(), {own->spec(), own});
  }
  // An array is on one device at a time, and a process may be planned for several.
  const auto own = std::make_shared<NDArray>(array->clone());
  own->upload(app_);
  return this->array({own->spec(), own});
}

fusion::Value Planner::indices(const ArraySpec& spec) {
  return add({Term::Kind::index, spec});
}

fusion::Value Planner::copy(const Value& value) {
  return add({Term::Kind::function, value.spec, {value.term}, 0, "", copying(value.spec.dtype)});
}

fusion::Value Planner::broadcast(const Value& value, const Shape& shape) {
  const Shape& own = value.spec.shape;
  if (own == shape || terms_[value.term].kind == Term::Kind::number) return value;
  std::vector<ViewAxis> axes;
  axes.reserve(shape.rank());
  for (std::size_t axis = 0; axis < shape.rank(); ++axis)
    axes.push_back({shape[axis], own[axis], own.stride(axis), 0, own[axis] == 1 ? 0 : 1});
  return view("", std::move(axes), shape, {value});
}

fusion::Value Planner::function(std::shared_ptr<const fusion::Formula> formula,
                                std::vector<Value> inputs, std::optional<Shape> shape) {
  check_type(formula->output, [&] { return formula->description; });
  const auto elements = std::span(inputs).first(inputs.size() - formula->tables);
  ArraySpec spec{shape.value_or(Shape()), formula->output};
  for (const Value& input : elements) {
    if (shape) check_broadcast(formula->description, input.spec.shape, *shape);
    if (!shape) spec.shape = common_shape(spec.shape, input.spec.shape);
  }
  if (spec.shape.count() == 0) return constant(std::make_shared<NDArray>(spec));
  for (Value& input : elements) input = broadcast(input, spec.shape);
  Term term{Term::Kind::function, spec, {}, formula->tables, formula->description};
  for (const Value& input : inputs) term.inputs.push_back(input.term);
  term.formula = std::move(formula);
  return add(std::move(term));
}

fusion::Value Planner::view(const std::string& description, std::vector<ViewAxis> axes,
                            const Shape& shape, std::vector<Value> inputs) {
  const Value source = inputs.front();
  const ArraySpec spec{shape, source.spec.dtype};
  if (shape.count() == 0) return constant(std::make_shared<NDArray>(spec));
  if (source.spec.shape.count() == 0) return function(copying(spec.dtype), {inputs.at(1)}, shape);
  if (moves_nothing(axes, source.spec.shape.count())) return {source.term, spec};
  // What is mostly broadcast stays in the cache, in whatever order it is read.
  const bool is_large = 4 * ancestries_[source.term].largest_source > source.spec.shape.count();
  if (inputs.size() == 1 && is_large && changes_fastest_axis(axes))
    return pass(gather_pass(description, axes, source, shape)).front();

  const auto shifts = std::ranges::count_if(axes, &ViewAxis::most_shift);
  if (std::ssize(inputs) - shifts > 1) {
    inputs[1] = {broadcast(inputs[1], shape).term, spec};
    if (pays_to_place(source, inputs[1]) && only_places(axes))
      return place(description, axes, inputs);
  }
  Term term{Term::Kind::view, spec, {}, 0, description, {}, std::move(axes)};
  for (const Value& input : inputs) term.inputs.push_back(input.term);
  return add(std::move(term));
}

bool Planner::pays_to_place(const Value& part, const Value& whole) const {
  // What others read too is stored anyway.
  const bool is_stored = is_shared(whole);
  if ((is_stored ? 2 : 9) * part.spec.shape.count() > whole.spec.shape.count()) return false;
  const Term& term = terms_[whole.term];
  if (term.kind == Term::Kind::result) return passes_.at(term.inputs.front()).updates.has_value();
  // Two parts, such as both ends of an axis, are worth fusing with what is round them.
  return is_join(terms_, term) && (is_stored || is_join(terms_, terms_[term.inputs[1]]));
}

fusion::Value Planner::place(const std::string& description, std::span<const ViewAxis> axes,
                             std::span<const Value> inputs) {
  std::vector<std::shared_ptr<fusion::Number>> shifts;
  for (const Value& shift : inputs.subspan(2)) shifts.push_back(numbers_.at(shift.term));
  PassRequest request = place_pass(description, axes, inputs[0], inputs[1], shifts);
  // A kernel cannot read the array that it changes.
  if ((ancestries_[inputs[0].term].sources & ancestries_[inputs[1].term].sources) != 0)
    request.after.push_back(inputs[0].term);
  return pass(std::move(request)).front();
}

std::vector<fusion::Value> Planner::pass(PassRequest request) {
  const bool has_hooks = static_cast<bool>(request.make);
  Term term{.kind = Term::Kind::pass,
            .description = request.description,
            .has_store_hook = has_hooks && request.has_store_hook};
  for (const Value& input : request.inputs) term.inputs.push_back(input.term);
  const std::size_t fused = has_hooks ? term.inputs.size() : 0;
  for (const PassRequest::Operand& operand : request.operands)
    term.inputs.push_back(operand.value.term);
  term.inputs.insert(term.inputs.end(), request.after.begin(), request.after.end());
  term.stored_inputs = term.inputs.size() - fused;
  if (has_hooks) term.spec = request.inputs.front().spec;

  const TermId id = add(std::move(term)).term;
  std::vector<Value> results;
  results.reserve(request.results.size());
  for (const ArraySpec& spec : request.results) {
    results.push_back(add({Term::Kind::result, spec, {id}, 1}));
  }
  if (request.ready.run) scope.last_pass = id;
  passes_.emplace(id, std::move(request));
  return results;
}

fusion::Value Planner::placed(Value value, const Routine::Place& place) {
  if (places_.contains(value.term)) value = copy(value);
  places_[value.term] = work_.places.size();
  work_.places.push_back(place);
  return value;
}

Routine::Binding Planner::scratch(const ArraySpec& spec) {
  work_.places.push_back({spec});
  return scope.scratch.emplace_back(
      Routine::Binding{make_stand_in(spec), {work_.places.size() - 1, spec.shape}, true});
}

std::shared_ptr<const NDArray> Planner::branch(Value value) {
  const auto own = std::make_shared<NDArray>(value.spec);
  own->upload(app_);
  work_.own_bytes += own->bytes();
  scope.branches.push_back({own, placed(value, {value.spec, own})});
  return own;
}

void Planner::adopt(const std::shared_ptr<NDArray>& array) {
  work_.own_bytes += array->bytes();
  scope.branches.push_back({array, this->array({array->spec(), array})});
}

bool Planner::are_siblings(const Value& first, const Value& second) const {
  const Ancestry& one = ancestries_[first.term];
  const Ancestry& other = ancestries_[second.term];
  return one.passes == other.passes && (one.sources & other.sources) != 0;
}

void Planner::redirect(const Value& result, const Value& to) {
  terms_[result.term] = terms_[copy(to).term];
}

void Planner::check_type(DType dtype, const std::function<std::string()>& user) const {
  if (real_of(dtype) != DType::float64 || app_.device().has_double) return;
  throw PrecisionError(fmt::format(
      "{} is {}, and {} has no double precision. ndcl never narrows it silently: choose a device "
      "that has it, such as the CPU, or store the data in single precision",
      user(), name_of(dtype), app_.device().name));
}

}  // namespace ndcl::detail
