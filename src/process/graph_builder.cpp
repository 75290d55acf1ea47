#include "process/graph_builder.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/axis_list.hpp"
#include "core/text.hpp"
#include "data/axes.hpp"
#include "data/regrid.hpp"
#include "data/step_axes.hpp"
#include "process/operand_steps.hpp"

namespace ndcl::detail {
namespace {

constexpr std::size_t max_repeated_steps = 10'000;

}  // namespace

GraphBuilder::GraphBuilder(const Process& process, const ArraySpec& input,
                           const PlanOptions& options, bool has_geometry)
    : has_geometry_(has_geometry), follows_numpy_(options.follows_numpy) {
  graph_.inputs.push_back({"", names_["in"] = add_array({input, options.geometry})});
  for (const auto& [name, info] : options.inputs) {
    if (name == "in") throw UsageError("@in is the input; give a further one another name");
    graph_.inputs.push_back({name, names_[name] = add_array(info)});
    unread_.insert(name);
  }
  process.join(*this, {std::shared_ptr<void>(), &process});

  graph_.outputs.push_back({"", current_});
  for (const std::string& name : std::set(options.outputs.begin(), options.outputs.end()))
    graph_.outputs.push_back({name, find(name)});
  if (!unread_.empty()) {
    throw UsageError(
        fmt::format("no step reads {0}; a parameter belongs with its step, as in STEP {0}=VALUE, "
                    "and a step reads an array as @{0}",
                    *unread_.begin()));
  }
  for (const ArrayId table : graph_.tables) {
    if (std::ranges::count(graph_.outputs, table, &Graph::Port::array) > 1)
      throw UsageError("a table can be saved only once");
  }
  graph_.prune();
}

Outline GraphBuilder::outline() const {
  Outline outline{graph_.arrays[current_], {}, notes_};
  for (const auto& [name, array] : names_) {
    if (!ambiguous_.contains(name)) outline.named[name] = graph_.arrays[array];
  }
  for (const std::string& name : defined_) {
    if (!ambiguous_.contains(name)) outline.defined.push_back(name);
  }
  return outline;
}

ArrayId GraphBuilder::add_array(ArrayInfo info) {
  graph_.arrays.push_back(std::move(info));
  return graph_.arrays.size() - 1;
}

ArrayId GraphBuilder::add_constant(const Resolver::Bound& constant) {
  for (const Node::Read& read : outer_operands_.value_or(std::vector<Node::Read>())) {
    if (read.stand_in == constant.array) return read.array;
  }
  for (const auto& [array, values] : graph_.constants) {
    if (values == constant.array) return array;
  }
  const ArrayId array = add_array({constant.array->spec(), constant.geometry});
  graph_.constants[array] = constant.array;
  return array;
}

ArrayId GraphBuilder::find(const std::string& name) {
  if (!outer_operands_) unread_.erase(name);
  if (ambiguous_.contains(name)) {
    throw UsageError(fmt::format(
        "@{0} is defined twice; follow the step that is meant with: keep as=A use from=@{0} keep "
        "as=B use from=@A",
        name));
  }
  if (const auto found = names_.find(name); found != names_.end()) return found->second;
  std::vector<std::string> known;
  known.reserve(names_.size());
  for (const auto& [other, array] : names_) {
    if (!other.starts_with('_')) known.push_back(other);
  }
  throw UsageError(
      fmt::format("there is no array @{0}; define it in an earlier step with keep as={0}, or {1}",
                  name, suggest(name, known)));
}

ArrayId GraphBuilder::source_of(ArrayId array) const {
  for (std::size_t i = graph_.nodes.size(); i-- > 0;) {
    if (graph_.nodes[i].writes(array)) array = graph_.nodes[i].input;
  }
  return array;
}

ArrayId GraphBuilder::apply(const std::string& steps, ArrayId array) {
  if (steps.empty()) return array;
  const auto outer = std::pair(std::exchange(current_, array), std::exchange(is_literal_, true));
  const Pipeline pipeline = Pipeline::parse(steps);
  static_cast<const Process&>(pipeline).join(*this, nullptr);
  is_literal_ = outer.second;
  return std::exchange(current_, outer.first);
}

void GraphBuilder::arrange(const AxisOrder& order) {
  if (std::ranges::is_sorted(order)) return;
  current_ = apply(permuting(order), current_);
  graph_.nodes.back().arranging = order;
}

ArrayId GraphBuilder::meet(ArrayId operand, ArrayId given, const AxisOrder& arrangement,
                           const Resolver& resolver) {
  const Pairing pairing = resolver.pairing;
  const ArrayInfo own = graph_.arrays[operand];
  if (pairing == Pairing::window || pairing == Pairing::psf) {
    std::vector<std::size_t> along =
        place_window(own, graph_.arrays[current_], listed_axes(resolver.axes), follows_numpy_);
    while (along.size() < own.spec.shape.rank()) along.push_back(along.size());
    return with_data_spacing(operand, along, pairing);
  }

  const bool is_per_element = pairing == Pairing::per_element;
  // Whoever flips or crops an array and combines it with itself means just that.
  const GridMatch grid = pairing == Pairing::own_grid || source_of(operand) == source_of(current_)
                             ? GridMatch::nothing
                         : is_per_element ? GridMatch::same_place
                                          : GridMatch::same_steps;
  const ArrayInfo data = graph_.arrays[is_per_element ? given : current_];
  if (pairing == Pairing::frame)
    operand = with_data_spacing(operand, place_operand(own, data, {GridMatch::nearest_axes}).along,
                                pairing);
  AxisPlacement placement =
      place_operand(graph_.arrays[operand], data, {grid, is_per_element, follows_numpy_});
  for (std::size_t& axis : placement.along) {
    const auto place = std::ranges::find(arrangement, axis);
    if (is_per_element && place != arrangement.end())
      axis = static_cast<std::size_t>(place - arrangement.begin());
  }
  // Moving only axes of length 1 would be a copy for nothing.
  const Shape shape = graph_.spec(operand).shape;
  const auto stays = [&](std::size_t axis) { return placement.along[axis] == axis; };
  if (placement.flipped.empty() && std::ranges::all_of(long_axes(shape), stays)) return operand;
  const std::string steps = placing(placement, shape.rank());
  if (!placement.flipped.empty())
    add_note("an operand is stored in another orientation, and is brought into line by " + steps);
  return apply(steps, operand);
}

ArrayId GraphBuilder::with_data_spacing(ArrayId operand, const std::vector<std::size_t>& along,
                                        Pairing pairing) {
  const Respacing wanted =
      respacing(graph_.arrays[operand], graph_.arrays[current_], along, pairing);
  const ArrayId result = apply(wanted.steps, operand);
  if (result != operand) graph_.arrays[result].geometry.spacing = wanted.spacing;
  return result;
}

void GraphBuilder::add(const std::shared_ptr<const Process>& step) {
  const ArrayId given = current_;
  ArrayInfo input = graph_.arrays[given];
  Node node{step, given, 0};
  Resolver resolver{step, input, {}};
  Arrangement arrangement = Arrangement::as_given;
  AxisOrder order;
  const auto rearrange = [&](Arrangement wanted, const AxisOrder& permutation) {
    arrangement = wanted;
    arrange(order = permutation);
    input = graph_.arrays[node.input = current_];
    node.is_arranged = true;
  };
  if (!is_literal_)
    resolver.setting.emplace(
        Resolver::Setting{graph_, given, rearrange, follows_numpy_, has_geometry_});
  resolver.binder = [&](const std::string& name, const Resolver::Bound& own, Pairing pairing) {
    const bool is_per_element = pairing == Pairing::per_element;
    const bool meets = pairing != Pairing::none && !is_literal_ && !is_stand_in(own.array);
    // Some steps are faster with values that they know as they plan.
    const bool may_stay = name.empty() && !is_per_element && !is_stand_in(own.array);
    if (may_stay && !meets) return Resolver::Bound{};
    const ArrayId own_array = name.empty() ? add_constant(own) : find(name);
    const ArrayId array = meets ? meet(own_array, given, order, resolver) : own_array;
    if (may_stay && array == own_array) return Resolver::Bound{};
    node.operands.push_back({array, is_per_element, make_stand_in(graph_.spec(array))});
    return Resolver::Bound{node.operands.back().stand_in, graph_.arrays[array].geometry};
  };
  if (auto resolved = step->resolved(resolver)) node.step = std::move(resolved);
  add_node(std::move(node));

  if (arrangement != Arrangement::as_given && arrangement != Arrangement::image) {
    const std::size_t rank = graph_.spec(current_).shape.rank();
    arrange(arrangement == Arrangement::counted
                ? order_for(arrangement, graph_.arrays[current_], true).value()
                : AxisPlacement{order}.order(rank));
  }
  last_ = step;
}

void GraphBuilder::add_node(Node node) {
  const ArrayInfo input = graph_.arrays[node.input];
  check_readable(node);
  ArrayInfo output{node.step->output(input.spec)};
  if (!outer_operands_ && (has_geometry_ || input.geometry != Geometry{}))
    output.geometry = node.step->geometry(input.spec, input.geometry);
  drop_untrue(input, output);
  const std::map<std::string, ArrayInfo> results = node.step->further_results(input);
  if (const std::string advice = is_literal_ ? "" : node.step->advice(input.spec);
      !advice.empty()) {
    const std::string text = node.step->text();
    add_note(fmt::format("{}: {}", text.substr(0, text.find(' ')), advice));
  }
  if (const auto parts = node.step->parts(input)) {
    const std::size_t first = graph_.nodes.size();
    node.results = add_parts(*parts, node, output, results);
    for (Node& part : std::span(graph_.nodes).subspan(first)) part.is_arranged = node.is_arranged;
  } else {
    current_ = node.output = add_array(std::move(output));
    for (const auto& [name, info] : results) {
      node.results[name] = add_array(info);
      if (info.spec.shape[0] == 0 && !info.geometry.columns.empty())
        graph_.tables.insert(node.results[name]);
    }
    graph_.nodes.push_back(node);
  }
  for (const auto& [name, array] : node.results) {
    if (!names_.emplace(name, array).second) ambiguous_.insert(name);
    defined_.push_back(name);
  }
}

std::map<std::string, ArrayId> GraphBuilder::add_parts(
    const Process& parts, const Node& node, const ArrayInfo& output,
    const std::map<std::string, ArrayInfo>& results) {
  auto outer =
      std::tuple(std::exchange(names_, {{"in", current_}}), std::exchange(defined_, {}),
                 std::exchange(ambiguous_, {}), std::exchange(outer_operands_, node.operands),
                 std::exchange(is_literal_, true));
  const ArrayId first_new = graph_.arrays.size();
  parts.join(*this, nullptr);
  if (current_ >= first_new) graph_.arrays[current_] = output;
  std::map<std::string, ArrayId> arrays;
  for (const auto& [name, info] : results) graph_.arrays[arrays[name] = find(name)] = info;
  std::tie(names_, defined_, ambiguous_, outer_operands_, is_literal_) = std::move(outer);
  return arrays;
}

void GraphBuilder::check_readable(const Node& node) const {
  if (std::ranges::none_of(graph_.tables, [&](ArrayId table) { return node.reads(table); })) return;
  throw UsageError(
      fmt::format("'{}' cannot read a table whose rows are not known in advance; save it, and run "
                  "the step on that",
                  node.step->text()));
}

void GraphBuilder::add_note(const std::string& note) {
  if (std::ranges::count(notes_, note) == 0) notes_.push_back(note);
}

void GraphBuilder::keep(const std::string& name) {
  if (!is_identifier(name) || name.starts_with('_')) {
    throw UsageError(fmt::format(
        "keep as={}: a name is a letter and then letters, digits and underscores, without an @",
        name));
  }
  if (!names_.emplace(name, current_).second) {
    throw UsageError(
        fmt::format("keep as={0}: @{0} is defined already; give this array another name", name));
  }
  defined_.push_back(name);
  last_.reset();
}

void GraphBuilder::use(const Operand& operand) {
  const std::string& name = Resolver::name_of(operand);
  const std::vector<double>& numbers = operand.numbers();
  if (!numbers.empty()) {
    current_ = add_constant({std::make_shared<NDArray>(Shape{numbers.size()}, numbers), {}});
  } else if (name.empty() || operand.is_given_at_run()) {
    current_ = add_constant({operand.array(), operand.geometry()});
  } else {
    current_ = blaming("use from=@" + name, [&] { return find(name); });
  }
  last_.reset();
}

void GraphBuilder::repeat(std::size_t times) {
  const std::shared_ptr<const Process> step = last_;
  if (!step) throw UsageError("repeat must follow a step other than keep, use and repeat");
  if (graph_.nodes.size() + times > max_repeated_steps)
    throw UsageError(fmt::format("repeat: a pipeline may grow to {} steps", max_repeated_steps));
  for (std::size_t done = 1; done < times; ++done) add(step);
  last_.reset();
}

}  // namespace ndcl::detail
