#include "ndcl/core/parameter_type.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "core/read_real.hpp"
#include "core/text.hpp"
#include "ndcl/core/error.hpp"

namespace ndcl {
namespace {

bool is_within(double value, Limits limits, bool whole) {
  const bool is_limited = std::isfinite(limits.min) || std::isfinite(limits.max);
  const bool in_range = std::isfinite(value) && value >= limits.min && value <= limits.max;
  return (!is_limited || in_range) && (!whole || value == std::trunc(value));
}

/// As in [1 2 3] or 3x3x3.
bool is_foreign_list(std::string_view text) {
  const bool has_separator = text.find_first_of("xX*; ") != std::string_view::npos;
  return text.find_first_of("[({") == 0 ||
         (has_separator && text.find_first_not_of("0123456789.-xX*; ") == std::string_view::npos &&
          text.find_first_of("0123456789") != std::string_view::npos);
}

[[noreturn]] void refuse_number(std::string_view text, Limits limits, bool whole) {
  if (text.starts_with('@')) {
    throw UsageError(fmt::format(
        "planning needs a number, and {0} has its value only in a run; give the number or its "
        "file, or use the step expr with a={0}",
        text));
  }
  throw UsageError(fmt::format("'{}' is not a {}{}", text, detail::describe_number(limits, whole),
                               is_foreign_list(text) || text.empty() ? "; " + list_advice() : ""));
}

}  // namespace

std::span<const std::string_view> names_of(ParameterKind /*unused*/) {
  static constexpr std::array<std::string_view, 8> names{
      "text", "flag", "whole_number", "number", "length", "choice", "axis", "array"};
  return names;
}

std::string to_string(const ParameterValue& value) {
  if (const auto* const flag = value.get_if<bool>()) return ParameterType<bool>::format(*flag);
  if (const auto* const number = value.get_if<double>()) return detail::format_number(*number);
  if (const auto* const text = value.get_if<std::string>()) return *text;
  if (const auto* const length = value.get_if<Length>())
    return detail::format_number(length->value) + length->unit;
  if (const auto* const list = value.get_if<ParameterValue::List>()) {
    std::vector<std::string> items(list->size());
    std::ranges::transform(*list, items.begin(), [](const auto& item) { return to_string(item); });
    return fmt::format("{}", fmt::join(items, ","));
  }
  return value.is_set() ? "<array>" : "";
}

namespace detail {

std::vector<std::string_view> split_list(std::string_view text) {
  return split(text, ',');
}

double parse_number(std::string_view text, Limits limits, bool whole) {
  const std::string_view digits = text.substr(text.starts_with('+') ? 1 : 0);
  const char* const end = digits.data() + digits.size();
  double value = 0;
  const auto [stop, error] = read_real(digits, value);
  if (error != std::errc{} || stop != end || !is_within(value, limits, whole))
    refuse_number(text, limits, whole);
  return value;
}

double check_number(double value, Limits limits, bool whole) {
  if (!is_within(value, limits, whole)) refuse_number(format_number(value), limits, whole);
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

std::string text_for_parsing(const ParameterValue& value) {
  if (value.get_if<ParameterValue::Array>() != nullptr) throw UsageError("it takes no array");
  return to_string(value);
}

}  // namespace detail

}  // namespace ndcl
