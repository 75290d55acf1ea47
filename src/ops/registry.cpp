#include "ndcl/ops/registry.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/text.hpp"
#include "core/words.hpp"
#include "ndcl/core/error.hpp"

namespace ndcl {
namespace {

constexpr std::size_t max_steps = 1000;

bool is_assignment(std::string_view word) {
  return word.find('=') != std::string_view::npos;
}

/// In MATLAB and NumPy, mean and its like work along whole axes.
void check_not_reduction(std::string_view step, const Parameters& parameters,
                         std::string_view name) {
  const auto declares = [&](std::string_view wanted) {
    return std::ranges::count(parameters.list(), wanted, &Parameter::name) > 0;
  };
  if ((name != "axes" && name != "axis" && name != "dim") || declares("axes") || declares(name) ||
      !declares("size"))
    return;
  throw UsageError(
      fmt::format("{} has no parameter '{}'; size=3,3,1 gives its window on each axis, and the "
                  "step reduce works along whole axes",
                  step, name));
}

void assign(std::string_view step, const Parameters& parameters,
            std::span<const std::string> words) {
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
    parameters.set(name, word.substr(name.size() + 1));
  }
}

}  // namespace

Registry& Registry::add(std::string name, std::string summary, const Parameters& defaults,
                        Append append) {
  if (std::ranges::find(steps_, name, &StepInfo::name) != steps_.end()) {
    throw UsageError(
        fmt::format("there is a step named '{}' already; give yours another name", name));
  }
  StepInfo& step = steps_.emplace_back(StepInfo{std::move(name), std::move(summary), {}});
  for (const Parameter& parameter : defaults.list()) {
    step.parameters.push_back(
        {parameter.name, parameter.get(), parameter.accepts, parameter.help, parameter.required});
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

Pipeline Registry::parse(std::span<const std::string> words) const {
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
    const auto is_word = [&](const auto& named) { return named.name == *word; };
    if (previous != nullptr && std::ranges::none_of(steps_, is_word) &&
        std::ranges::any_of(previous->parameters, is_word)) {
      throw UsageError(fmt::format("{0}: write {1}=VALUE, without spaces", previous->name, *word));
    }
    if (*word == "|") throw UsageError("steps follow each other without a |, as in: mean abs");
    const StepInfo& step = find(*word);
    const auto end = std::find_if_not(word + 1, words.end(), is_assignment);
    appenders_[static_cast<std::size_t>(&step - steps_.data())](
        pipeline, [&](const Parameters& parameters) {
          assign(step.name, parameters, {word + 1, end});
        });
    previous = &step;
    word = end;
  }
  return pipeline;
}

Pipeline Registry::parse(std::string_view text) const {
  return parse(split_words(text));
}

}  // namespace ndcl
