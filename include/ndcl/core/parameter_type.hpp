#pragma once

#include <algorithm>
#include <array>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "ndcl/core/parameter_value.hpp"
#include "ndcl/core/per_axis.hpp"

#pragma GCC visibility push(default)
namespace ndcl {

/// The values a numeric parameter may take, both ends included. By default any, NaN too.
struct Limits {
  double min = -std::numeric_limits<double>::infinity();
  double max = std::numeric_limits<double>::infinity();
};

/// What a parameter takes, or each item of it if it is a list. A `length` is a number or a Length,
/// an `axis` a number or a role, and an `array` numbers, an array, a file or "@NAME".
enum class ParameterKind { text, flag, whole_number, number, length, choice, axis, array };
std::span<const std::string_view> names_of(ParameterKind);

/// How a parameter of type T is read from text, written as text and described in help. Given for
/// numbers, bool, strings, enumerations with a `names_of`, and optionals, vectors and PerAxis of
/// those. A type of your own needs `parse`, `format` and `describe`, and then counts as text.
template <class T>
struct ParameterType;

namespace detail {

std::vector<std::string_view> split_list(std::string_view text);
double parse_number(std::string_view text, Limits limits, bool whole);
double check_number(double value, Limits limits, bool whole);
std::string format_number(double value);
std::string describe_number(Limits limits, bool whole);
std::size_t parse_choice(std::string_view text, std::span<const std::string_view> choices);
std::string describe_choices(std::span<const std::string_view> choices);
/// Throws UsageError for an array.
std::string text_for_parsing(const ParameterValue& value);

template <class T>
auto from_value(const ParameterValue& value, Limits limits)
    -> decltype(ParameterType<T>::parse("", limits)) {
  if constexpr (requires { ParameterType<T>::from_value(value, limits); }) {
    if (value.get_if<std::string>() == nullptr) return ParameterType<T>::from_value(value, limits);
  }
  return ParameterType<T>::parse(text_for_parsing(value), limits);
}

template <class T>
ParameterValue to_value(const T& field) {
  if constexpr (requires { ParameterType<T>::to_value(field); }) {
    return ParameterType<T>::to_value(field);
  } else {
    std::string text = ParameterType<T>::format(field);
    return text.empty() ? ParameterValue() : ParameterValue(std::move(text));
  }
}

template <class T>
constexpr ParameterKind kind_of() {
  if constexpr (requires { ParameterType<T>::kind; }) return ParameterType<T>::kind;
  return ParameterKind::text;
}

template <class T>
std::vector<std::string> choices_of() {
  if constexpr (requires { ParameterType<T>::choices(); }) return ParameterType<T>::choices();
  return {};
}

}  // namespace detail

template <class T>
requires std::is_arithmetic_v<T>
struct ParameterType<T> {
  static constexpr bool is_whole = std::is_integral_v<T>;
  static constexpr auto kind = is_whole ? ParameterKind::whole_number : ParameterKind::number;

  static T parse(std::string_view text, Limits limits) {
    return static_cast<T>(detail::parse_number(text, within_type(limits), is_whole));
  }
  static std::string format(T value) { return detail::format_number(static_cast<double>(value)); }
  static std::string describe(Limits limits) { return detail::describe_number(limits, is_whole); }

  static T from_value(const ParameterValue& value, Limits limits) {
    const auto* const number = value.get_if<double>();
    if (number == nullptr) return parse(detail::text_for_parsing(value), limits);
    return static_cast<T>(detail::check_number(*number, within_type(limits), is_whole));
  }
  static ParameterValue to_value(T value) { return value; }

 private:
  static Limits within_type(Limits limits) {
    if (!is_whole) return limits;
    constexpr double exact = 1LL << std::min(std::numeric_limits<T>::digits, 53);
    return {std::max(limits.min, std::is_signed_v<T> ? -exact : 0.0),
            std::min(limits.max, exact - 1)};
  }
};

template <>
struct ParameterType<bool> {
  static constexpr auto kind = ParameterKind::flag;
  static constexpr std::array<std::string_view, 2> words{"false", "true"};

  static bool parse(std::string_view text, Limits /*unused*/) {
    return detail::parse_choice(text, words) == 1;
  }
  static std::string format(bool value) { return value ? "true" : "false"; }
  static std::string describe(Limits /*unused*/) { return detail::describe_choices(words); }
  static ParameterValue to_value(bool value) { return value; }
};

template <>
struct ParameterType<std::string> {
  static std::string parse(std::string_view text, Limits /*unused*/) { return std::string(text); }
  static std::string format(const std::string& value) { return value; }
  static std::string describe(Limits /*unused*/) { return "text"; }
};

template <class T>
requires std::is_enum_v<T>
struct ParameterType<T> {
  static constexpr auto kind = ParameterKind::choice;

  static T parse(std::string_view text, Limits /*unused*/) {
    return static_cast<T>(detail::parse_choice(text, names_of(T{})));
  }
  static std::string format(T value) { return std::string(name_of(value)); }
  static std::string describe(Limits /*unused*/) { return detail::describe_choices(names_of(T{})); }
  static std::vector<std::string> choices() {
    const auto& names = names_of(T{});
    return {names.begin(), names.end()};
  }
};

template <class T>
struct ParameterType<std::optional<T>> : ParameterType<T> {
  static std::string format(const std::optional<T>& value) {
    return value ? ParameterType<T>::format(*value) : "";
  }
  static ParameterValue to_value(const std::optional<T>& value) {
    return value ? detail::to_value(*value) : ParameterValue();
  }
};

template <class T>
struct ParameterType<std::vector<T>> {
  static constexpr auto kind = detail::kind_of<T>();
  static constexpr bool is_list = true;

  static std::vector<T> parse(std::string_view text, Limits limits) {
    std::vector<T> values;
    for (const auto item : detail::split_list(text)) {
      values.push_back(ParameterType<T>::parse(item, limits));
    }
    return values;
  }
  static std::string format(const std::vector<T>& values) {
    std::string text;
    for (const T& value : values) {
      if (!text.empty()) text += ',';
      text += ParameterType<T>::format(value);
    }
    return text;
  }
  static std::string describe(Limits limits) {
    return "list: " + ParameterType<T>::describe(limits);
  }
  static std::vector<std::string> choices() { return detail::choices_of<T>(); }

  static std::vector<T> from_value(const ParameterValue& value, Limits limits) {
    const auto* const list = value.get_if<ParameterValue::List>();
    std::vector<T> values;
    for (const ParameterValue& item : list != nullptr ? std::span(*list) : std::span(&value, 1))
      values.push_back(detail::from_value<T>(item, limits));
    return values;
  }
  static ParameterValue to_value(const std::vector<T>& values) {
    ParameterValue::List items;
    for (const T& value : values) items.push_back(detail::to_value<T>(value));
    return items.empty() ? ParameterValue() : ParameterValue(items);
  }
};

template <class T>
struct ParameterType<PerAxis<T>> : ParameterType<std::vector<T>> {
  static constexpr bool is_per_axis = true;

  static std::string format(const PerAxis<T>& value) {
    return ParameterType<std::vector<T>>::format(value.values());
  }
  static std::string describe(Limits limits) {
    return "per axis: " + ParameterType<T>::describe(limits);
  }
  static ParameterValue to_value(const PerAxis<T>& value) {
    const std::vector<T>& values = value.values();
    return values.size() == 1 ? detail::to_value<T>(values.front()) : detail::to_value(values);
  }
};

}  // namespace ndcl
#pragma GCC visibility pop
