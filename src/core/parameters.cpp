#include "ndcl/core/parameters.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <charconv>
#include <cmath>

#include "core/text.hpp"
#include "core/words.hpp"
#include "ndcl/core/error.hpp"

namespace ndcl {
namespace detail {

std::vector<std::string_view> split_list(std::string_view text) {
  return split(text, ',');
}

void check_axis_count(std::string_view name, std::size_t count, const Shape& shape) {
  if (count == 1 || (count > 1 && count >= shape.significant_rank() && count <= Shape::max_rank)) {
    return;
  }
  throw UsageError(fmt::format(
      "{} has {} values, but the array is {}; give one value, or one for each of its {} axes", name,
      count, to_string(shape), shape.significant_rank()));
}

double parse_number(std::string_view text, Limits limits, bool whole) {
  const std::string_view digits = text.substr(text.starts_with('+') ? 1 : 0);
  const char* const end = digits.data() + digits.size();
  double value = 0;
  const auto [stop, error] = std::from_chars(digits.data(), end, value);
  const bool is_limited = std::isfinite(limits.min) || std::isfinite(limits.max);
  const bool in_range = std::isfinite(value) && value >= limits.min && value <= limits.max;
  if (error != std::errc{} || stop != end || (is_limited && !in_range) ||
      (whole && value != std::trunc(value))) {
    const bool has_bracket = text.find_first_of("[(") == 0;
    throw UsageError(fmt::format("'{}' is not a {}{}", text, describe_number(limits, whole),
                                 has_bracket ? "; write a list as 1,2,3" : ""));
  }
  return value;
}

std::string format_number(double value) {
  return fmt::format("{}", value);
}

std::string describe_number(Limits limits, bool whole) {
  std::string words = whole ? "whole number" : "number";
  if (std::isfinite(limits.min)) words += fmt::format(" from {}", limits.min);
  if (std::isfinite(limits.max)) words += fmt::format(" up to {}", limits.max);
  return words;
}

std::size_t parse_choice(std::string_view text, std::span<const std::string_view> choices) {
  auto found = std::ranges::find(choices, text);
  if (found == choices.end()) found = std::ranges::find(choices, to_lower(text), to_lower);
  if (found != choices.end()) return static_cast<std::size_t>(found - choices.begin());
  throw UsageError(
      fmt::format("'{}' is unknown; {}", text, suggest(text, {choices.begin(), choices.end()})));
}

std::string describe_choices(std::span<const std::string_view> choices) {
  return fmt::format("{}", fmt::join(choices, ", "));
}

}  // namespace detail

void Parameters::set(std::string_view name, std::string_view text) const {
  const auto found = std::ranges::find(list_, name, &Parameter::name);
  if (found == list_.end()) {
    for (const Family& family : families_) {
      if (name.starts_with(family.prefix))
        return family.set(std::string(name.substr(family.prefix.size())), text);
    }
    std::vector<std::string> names;
    names.reserve(list_.size());
    for (const Parameter& parameter : list_) names.push_back(parameter.name);
    throw UsageError(
        fmt::format("{} has no parameter '{}'; {}", step_, name, suggest(name, names)));
  }
  try {
    found->set(text);
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("{} {}: {}", step_, name, error.what()));
  }
}

void Parameters::validate() const {
  for (const Parameter& parameter : list_) {
    // Reading a value back from its own text applies the same limits as parsing does.
    if (const std::string text = parameter.get(); !text.empty()) {
      if (parameter.round_trips) set(parameter.name, text);
    } else if (parameter.required) {
      throw UsageError(
          fmt::format("{} needs {}=... ({})", step_, parameter.name, parameter.accepts));
    }
  }
}

std::string Parameters::text() const {
  std::string text = step_;
  for (const Parameter& parameter : list_) {
    const std::string value = parameter.get();
    if (!value.empty()) text += fmt::format(" {}={}", parameter.name, quote_word(value));
  }
  for (const Family& family : families_) {
    for (const auto& [name, value] : family.get())
      text += fmt::format(" {}{}={}", family.prefix, name, quote_word(value));
  }
  return text;
}

}  // namespace ndcl
