#include "process/graph_builder.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"
#include "data/meeting.hpp"
#include "data/regrid.hpp"
#include "data/step_axes.hpp"
#include "data/views.hpp"
#include "ndcl/array/compile.hpp"
#include "process/lazy/known_call.hpp"
#include "process/lazy/layout.hpp"
#include "process/operand_meeting.hpp"

namespace ndcl::detail {
namespace {

constexpr std::size_t max_repeated_steps = 10'000;

std::string kind_of(const Array& array) {
  std::string kind;
  append_kind(kind, array);
  return kind;
}

std::uint64_t serial_of(const Array& array) {
  return state_of(array).lazy->serial;
}

void check_readable(const StepCall& call) {
  const auto is_table = [](const Array& array) { return state_of(array).lazy->is_table; };
  if (!is_table(call.input) &&
      std::ranges::none_of(call.operands, is_table, &StepCall::Operand::array))
    return;
  throw UsageError(
      fmt::format("'{}' cannot read a table whose rows are not known in advance; save it, and run "
                  "the step on that",
                  call.bound.step->text()));
}

Array with_any_geometry(const Array& array, Geometry geometry) {
  ArrayState state = state_of(array);
  state.geometry = shared(std::move(geometry));
  return Array(std::move(state));
}

}  // namespace

GraphBuilder::GraphBuilder(Array input, NamedArrays further_inputs, const Rules& rules)
    : rules_(rules), current_(std::move(input)), names_(std::move(further_inputs)) {
  for (const auto& [name, array] : names_) unread_.insert(name);
  if (!names_.emplace("in", current_).second)
    throw UsageError("@in is the input; give a further one another name");
}

void GraphBuilder::follow(const std::shared_ptr<const Process>& process) {
  const auto* const joining = dynamic_cast<const Joining*>(process.get());
  joining != nullptr ? joining->join(*this) : add(process);
  if (dynamic_cast<const Compiled*>(process.get()) != nullptr) last_ = process;
}

NamedArrays GraphBuilder::finish(const std::vector<std::string>& outputs) {
  NamedArrays named;
  for (const std::string& name : outputs) named[name] = find(name);
  if (!unread_.empty()) {
    throw UsageError(
        fmt::format("no step reads {0}; a parameter belongs with its step, as in STEP {0}=VALUE, "
                    "and a step reads an array as @{0}",
                    *unread_.begin()));
  }
  std::set<std::uint64_t> given{serial_of(current_)};
  for (const auto& [name, array] : named) {
    if (!given.insert(serial_of(array)).second && state_of(array).lazy->is_table)
      throw UsageError("a table can be saved only once");
  }
  return named;
}

Outline GraphBuilder::outline() const {
  Outline outline{info_of(current_), {}, notes_};
  for (const auto& [name, array] : names_) {
    if (!ambiguous_.contains(name)) outline.named[name] = info_of(array);
  }
  for (const std::string& name : defined_) {
    if (!ambiguous_.contains(name)) outline.defined.push_back(name);
  }
  return outline;
}

const Array& GraphBuilder::find(const std::string& name) {
  unread_.erase(name);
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

Array GraphBuilder::array_in(const Resolver::Bound& operand) {
  if (operand.lazy) return *operand.lazy;
  LazyPointer& lazy = constants_[operand.array];
  if (!lazy) lazy = lazy_of(operand.array);
  return array_of(lazy, shared(operand.geometry));
}

Resolver::Bound GraphBuilder::bind(StepCall& call, const std::string& name,
                                   const Resolver::Bound& given,
                                   const std::function<Array(const Array&)>& meet,
                                   Pairing pairing) {
  Resolver::Bound own = given;
  const bool is_constant = name.empty() && !is_stand_in(own.array);
  // Its owner may change it before the step runs. A plan takes a copy of its own.
  if (is_constant && !state_of(current_).lazy->is_traced && !Views::is_sole_owner(*own.array))
    own.array = std::make_shared<NDArray>(own.array->clone());

  const Array unplaced = name.empty() ? array_in(own) : find(name);
  const bool meets = pairing != Pairing::none && !rules_.is_literal && !own.is_placed;
  const Array array = meets ? meet(unplaced) : unplaced;
  // Some steps are faster with values that they know as they plan.
  if (is_constant && pairing != Pairing::per_element && serial_of(array) == serial_of(unplaced) &&
      array.shape() == unplaced.shape() && state_of(array).axes == state_of(unplaced).axes)
    return own.array == given.array ? Resolver::Bound{} : own;
  call.operands.push_back({array, pairing == Pairing::per_element});
  return {call.bound.stand_ins.emplace_back(make_stand_in(array.spec())), array.geometry(), array};
}

void GraphBuilder::add(const std::shared_ptr<const Process>& step) {
  const Array given = current_;
  StepCall call{{step}, given};
  ArrayInfo input = info_of(given);
  Resolver resolver{step, input, {}};
  Arrangement arrangement = Arrangement::as_given;
  AxisOrder order;
  const auto rearrange = [&](Arrangement wanted, const AxisOrder& permutation) {
    arrangement = wanted;
    input = info_of(call.input = reordered(given, order = permutation));
    call.needs_natural_order = true;
  };
  if (!rules_.is_literal) {
    resolver.setting.emplace(Resolver::Setting{steps_, serial_of(given), rearrange,
                                               rules_.follows_numpy, rules_.has_geometry});
  }
  const auto meet = [&](const Array& operand) {
    const OperandMeeting meeting{
        given,    call.input,           order,
        resolver, rules_.follows_numpy, [this](const std::string& note) { add_note(note); }};
    return meeting.placed(operand);
  };
  resolver.binder = [&](const std::string& name, const Resolver::Bound& own, Pairing pairing) {
    return bind(call, name, own, meet, pairing);
  };
  if (const auto* const declared = dynamic_cast<const Declared*>(step.get())) {
    if (auto resolved = declared->resolved(resolver)) call.bound.step = std::move(resolved);
  }
  add_call(call);

  if (arrangement != Arrangement::as_given && arrangement != Arrangement::image) {
    current_ = reordered(current_, arrangement == Arrangement::counted
                                       ? order_for(arrangement, info_of(current_), true).value()
                                       : AxisPlacement{order}.order(current_.rank()));
  }
  Resolver::EarlierStep& done = steps_.emplace_back(
      Resolver::EarlierStep{call.bound.stand_ins.empty() ? call.bound.step : step,
                            input.spec.shape,
                            {serial_of(given)},
                            serial_of(current_)});
  for (const StepCall::Operand& operand : call.operands)
    done.sources.push_back(serial_of(operand.array));
  last_ = step;
}

void GraphBuilder::add_call(const StepCall& call) {
  check_readable(call);
  const Process& step = *call.bound.step;
  const ArrayInfo input = info_of(call.input);
  NamedArrays results;
  std::optional<Array> expanded;
  if (const auto* const composite = dynamic_cast<const Composite*>(&step)) {
    expanded = composite->expand(call.needs_natural_order
                                     ? array_of(natural(call.input), state_of(call.input).geometry)
                                     : call.input,
                                 results);
  }
  if (!expanded) {
    ArrayInfo output{step.output(input.spec)};
    if (!rules_.is_literal && (rules_.has_geometry || input.geometry != Geometry{}))
      output.geometry = step.geometry(input.spec, input.geometry);
    drop_untrue(input, output);
    expanded = with_any_geometry(call.record(output.spec, step.further_results(input), results),
                                 std::move(output.geometry));
  }
  current_ = std::move(*expanded);

  if (const std::string advice = rules_.is_literal ? "" : step.advice(input.spec);
      !advice.empty()) {
    const std::string text = step.text();
    add_note(fmt::format("{}: {}", text.substr(0, text.find(' ')), advice));
  }
  for (auto& [name, array] : results) {
    if (!names_.emplace(name, std::move(array)).second) ambiguous_.insert(name);
    defined_.push_back(name);
  }
}

void GraphBuilder::add_note(const std::string& note) {
  if (std::ranges::count(notes_, note) == 0) notes_.push_back(note);
}

void GraphBuilder::go_on_from(Array array) {
  current_ = std::move(array);
  last_.reset();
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
  if (!numbers.empty())
    return go_on_from(array_of(lazy_of(std::make_shared<NDArray>(Shape{numbers.size()}, numbers))));
  if (name.empty() || operand.is_given_at_run())
    return go_on_from(array_in(Resolver::bound_in(operand)));
  go_on_from(blaming("use from=@" + name, [&] { return find(name); }));
}

void GraphBuilder::repeat(std::size_t times) {
  const std::shared_ptr<const Process> step = last_;
  if (!step) throw UsageError("repeat must follow a step other than keep, use and repeat");
  if (steps_.size() + times > max_repeated_steps)
    throw UsageError(fmt::format("repeat: a pipeline may grow to {} steps", max_repeated_steps));
  // Recording an op again takes far less than looking its step up.
  std::shared_ptr<const Op> same;
  for (std::size_t done = 1; done < times; ++done) {
    const Array input = current_;
    if (!same) {
      const std::size_t names = defined_.size();
      follow(step);
      // What a composite step records may depend on the values.
      if (defined_.size() == names && dynamic_cast<const Composite*>(step.get()) == nullptr &&
          kind_of(input) == kind_of(current_))
        same = sole_op(state_of(input).lazy, *state_of(current_).lazy);
      continue;
    }
    ArrayState state = state_of(input);
    state.lazy = record(same, {state.lazy}, state.lazy->spec);
    current_ = Array(std::move(state));
    steps_.push_back(
        {steps_.back().step, steps_.back().input, {serial_of(input)}, serial_of(current_)});
  }
  last_.reset();
}

Array literally(Array input, const Pipeline& steps) {
  GraphBuilder builder(std::move(input), {}, {.is_literal = true});
  builder.follow(steps);
  return builder.current();
}

}  // namespace ndcl::detail
