#include "ndcl/process/registry.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/text.hpp"
#include "core/words.hpp"
#include "data/host_cast.hpp"
#include "ndcl/core/error.hpp"
#include "process/builtin.hpp"
#include "process/operand_file.hpp"

namespace ndcl {
namespace {

constexpr std::size_t max_steps = 1000;

bool is_assignment(std::string_view word) {
  return word.find('=') != std::string_view::npos;
}

/// In MATLAB and NumPy, mean and its like work along whole axes.
void check_not_reduction(std::string_view step, const Parameters& parameters,
                         std::string_view name) {
  if ((name != "axis" && name != "dim") || parameters.find(name) != nullptr ||
      parameters.find("size") == nullptr)
    return;
  throw UsageError(
      fmt::format("{} has no parameter '{}'; size=3,3,1 or axes= says where its window lies, and "
                  "the step reduce works along whole axes",
                  step, name));
}

void check_no_rivals(std::string_view step, const Parameters& parameters,
                     const std::set<std::string_view>& given) {
  for (const Parameter& parameter : parameters.list()) {
    if (given.contains(parameter.name) && given.contains(parameter.replaces)) {
      throw UsageError(
          fmt::format("{}: give {} or {}, not both", step, parameter.replaces, parameter.name));
    }
  }
}

bool takes_number(const Parameter* declared) {
  return declared != nullptr &&
         (declared->kind == ParameterKind::number || declared->kind == ParameterKind::whole_number);
}

/// An array of one element serves as a number.
ParameterValue as_declared(const Parameter* declared, const ParameterValue& value) {
  const auto* const data = value.get_if<ParameterValue::Array>();
  if (declared == nullptr || declared->kind == ParameterKind::array ||
      declared->kind == ParameterKind::choice || data == nullptr || !*data)
    return value;
  const NDArray& array = (*data)->array();
  if (array.count() != 1 || is_complex(array.dtype())) return value;
  return cast_on_host(array, DType::float64).to_vector<double>().front();
}

/// The name of the further input that a file is.
std::string input_for(std::string_view location, std::map<std::string, std::string>& files) {
  for (const auto& [name, known] : files) {
    if (known == location) return name;
  }
  return files.emplace(fmt::format("_file{}", files.size() + 1), location).first->first;
}

void assign(std::string_view step, const Parameters& parameters, std::span<const std::string> words,
            std::map<std::string, std::string>* files) {
  std::set<std::string_view> given;
  for (const std::string_view word : words) {
    const std::string_view name = word.substr(0, word.find('='));
    if (name.empty() || name.size() + 1 == word.size()) {
      throw UsageError(
          fmt::format("{}: '{}' is incomplete; write name=value without spaces", step, word));
    }
    if (!given.insert(name).second)
      throw UsageError(fmt::format("{}: {} is given twice", step, name));
    check_not_reduction(step, parameters, name);
    const std::string_view text = word.substr(name.size() + 1);
    const Parameter* const declared = parameters.find(name);
    if (takes_number(declared) && detail::names_a_file(text)) {
      const auto data = std::make_shared<const XData>(detail::load_operand(std::string(text)));
      parameters.assign(name, as_declared(declared, data));
      continue;
    }
    const bool stays_in_file = files != nullptr && declared != nullptr &&
                               declared->is_per_element && detail::names_a_file(text);
    parameters.set(name, stays_in_file ? "@" + input_for(text, *files) : std::string(text));
  }
  check_no_rivals(step, parameters, given);
}

/// For a word that should name a step, and looks like something else.
void check_step_word(const std::string& word, const StepInfo* previous) {
  if (previous == nullptr) return;
  if (std::ranges::count(previous->parameters, word, &StepInfo::Parameter::name) > 0)
    throw UsageError(fmt::format("{0}: write {1}=VALUE, without spaces", previous->name, word));
  if (word == "|") throw UsageError("steps follow each other without a |, as in: mean abs");
  if (word.find_first_of(",0123456789") == 0)
    throw UsageError(fmt::format("{}: '{}' stands alone; {}", previous->name, word, list_advice()));
}

const Registry& shared_builtin() {
  static const Registry registry = [] {
    std::vector<BuiltinSteps> all = builtin_steps();
    std::ranges::stable_sort(
        all, {}, [](const BuiltinSteps& one) { return std::pair(one.subject, one.file); });
    Registry filled;
    for (const BuiltinSteps& steps : all) steps.add_to(filled);
    return filled;
  }();
  return registry;
}

}  // namespace

std::vector<BuiltinSteps>& builtin_steps() {
  static std::vector<BuiltinSteps> all;
  return all;
}

Registry Registry::builtin() {
  return shared_builtin();
}

Pipeline Pipeline::parse(std::string_view text) {
  return shared_builtin().parse(text);
}

Registry& Registry::add(std::string name, std::string summary, const Parameters& defaults,
                        bool takes_kspace, Append append) {
  if (std::ranges::find(steps_, name, &StepInfo::name) != steps_.end()) {
    throw UsageError(
        fmt::format("there is a step named '{}' already; give yours another name", name));
  }
  StepInfo& step =
      steps_.emplace_back(StepInfo{std::move(name), std::move(summary), {}, takes_kspace});
  for (const Parameter& parameter : defaults.list()) {
    step.parameters.push_back({parameter.name, parameter.get(), parameter.accepts, parameter.help,
                               parameter.required, parameter.kind, parameter.is_list,
                               parameter.limits, parameter.choices, parameter.value(),
                               parameter.is_per_element, parameter.is_read_to_plan});
  }
  appenders_.push_back(std::move(append));
  return *this;
}

const StepInfo& Registry::find(std::string_view name) const {
  const auto found = std::ranges::find(steps_, name, &StepInfo::name);
  if (found != steps_.end()) return *found;
  std::vector<std::string> names;
  names.reserve(steps_.size());
  for (const StepInfo& step : steps_) names.push_back(step.name);
  throw UsageError(fmt::format("there is no step '{}'; {}", name, suggest(name, names)));
}

void Registry::append(Pipeline& pipeline, const StepInfo& step, const Configure& configure) const {
  appenders_[static_cast<std::size_t>(&step - steps_.data())](pipeline, configure);
}

Pipeline Registry::make(std::string_view name,
                        const std::map<std::string, ParameterValue>& values) const {
  Pipeline pipeline;
  append(pipeline, find(name), [&](const Parameters& parameters) {
    std::set<std::string_view> given;
    for (const auto& [key, value] : values) {
      if (!value.is_set()) continue;
      check_not_reduction(name, parameters, key);
      parameters.assign(key, as_declared(parameters.find(key), value));
      given.insert(key);
    }
    check_no_rivals(name, parameters, given);
  });
  return pipeline;
}

Pipeline Registry::parse_words(std::span<const std::string> words,
                               std::map<std::string, std::string>* files) const {
  if (!words.empty() && is_assignment(words.front())) {
    throw UsageError(
        fmt::format("'{}' belongs after the name of a step, as in: mean size=3", words.front()));
  }
  if (words.size() - static_cast<std::size_t>(std::ranges::count_if(words, is_assignment)) >
      max_steps) {
    throw UsageError(fmt::format("a pipeline has at most {} steps", max_steps));
  }
  Pipeline pipeline;
  const StepInfo* previous = nullptr;
  for (auto word = words.begin(); word != words.end();) {
    if (std::ranges::count(steps_, *word, &StepInfo::name) == 0) check_step_word(*word, previous);
    const StepInfo& step = find(*word);
    const auto end = std::find_if_not(word + 1, words.end(), is_assignment);
    append(pipeline, step, [&](const Parameters& parameters) {
      assign(step.name, parameters, {word + 1, end}, files);
    });
    previous = &step;
    word = end;
  }
  return pipeline;
}

Pipeline Registry::parse(std::span<const std::string> words) const {
  return parse_words(words, nullptr);
}

Pipeline Registry::parse(std::span<const std::string> words,
                         std::map<std::string, std::string>& files) const {
  return parse_words(words, &files);
}

Pipeline Registry::parse(std::string_view text) const {
  return parse(split_words(text));
}

}  // namespace ndcl
