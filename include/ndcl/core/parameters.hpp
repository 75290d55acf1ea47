#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <initializer_list>
#include <limits>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "ndcl/core/shape.hpp"

namespace ndcl {

/// The values a numeric parameter may take, both ends included. By default any, NaN too.
struct Limits {
  double min = -std::numeric_limits<double>::infinity();
  double max = std::numeric_limits<double>::infinity();
};

namespace detail {
std::vector<std::string_view> split_list(std::string_view text);
void check_axis_count(std::string_view name, std::size_t count, const Shape& shape);
double parse_number(std::string_view text, Limits limits, bool whole);
std::string format_number(double value);
std::string describe_number(Limits limits, bool whole);
std::size_t parse_choice(std::string_view text, std::span<const std::string_view> choices);
std::string describe_choices(std::span<const std::string_view> choices);
}  // namespace detail

/// One value for every axis longer than 1, or a list with one value per axis.
template <class T>
class PerAxis {
 public:
  PerAxis(T value) : values_{value} {}
  PerAxis(std::initializer_list<T> values) : values_(values) {}
  PerAxis(std::vector<T> values) : values_(std::move(values)) {}

  /// The values as given.
  [[nodiscard]] const std::vector<T>& values() const { return values_; }

  /// A value for each of the `Shape::max_rank` axes, `neutral` where none applies. Throws
  /// UsageError, naming the parameter `name`, if a list is too short for the shape.
  [[nodiscard]] std::vector<T> resolve(const Shape& shape, T neutral, std::string_view name) const {
    detail::check_axis_count(name, values_.size(), shape);
    std::vector<T> resolved = values_;
    resolved.resize(Shape::max_rank, neutral);
    if (values_.size() > 1) return resolved;
    for (std::size_t axis = 0; axis < resolved.size(); ++axis) {
      resolved[axis] = shape[axis] > 1 ? values_.front() : neutral;
    }
    return resolved;
  }

 private:
  std::vector<T> values_;
};

/// How a parameter of type T is read from text, written as text and described in help. Given for
/// numbers, bool, strings, enumerations with a `names_of`, and optionals, vectors and PerAxis of
/// those.
template <class T>
struct ParameterType;

template <class T>
requires std::is_arithmetic_v<T>
struct ParameterType<T> {
  static T parse(std::string_view text, Limits limits) {
    if constexpr (std::is_integral_v<T>) {
      constexpr double exact = 1LL << std::min(std::numeric_limits<T>::digits, 53);
      limits = {std::max(limits.min, std::is_signed_v<T> ? -exact : 0.0),
                std::min(limits.max, exact - 1)};
    }
    return static_cast<T>(detail::parse_number(text, limits, std::is_integral_v<T>));
  }
  static std::string format(T value) { return detail::format_number(static_cast<double>(value)); }
  static std::string describe(Limits limits) {
    return detail::describe_number(limits, std::is_integral_v<T>);
  }
};

template <>
struct ParameterType<bool> {
  static constexpr std::array<std::string_view, 2> words{"false", "true"};
  static bool parse(std::string_view text, Limits /*unused*/) {
    return detail::parse_choice(text, words) == 1;
  }
  static std::string format(bool value) { return value ? "true" : "false"; }
  static std::string describe(Limits /*unused*/) { return detail::describe_choices(words); }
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
  static T parse(std::string_view text, Limits /*unused*/) {
    return static_cast<T>(detail::parse_choice(text, names_of(T{})));
  }
  static std::string format(T value) { return std::string(name_of(value)); }
  static std::string describe(Limits /*unused*/) { return detail::describe_choices(names_of(T{})); }
};

template <class T>
struct ParameterType<std::optional<T>> : ParameterType<T> {
  static std::string format(const std::optional<T>& value) {
    return value ? ParameterType<T>::format(*value) : "";
  }
};

template <class T>
struct ParameterType<std::vector<T>> {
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
};

template <class T>
struct ParameterType<PerAxis<T>> : ParameterType<std::vector<T>> {
  static std::string format(const PerAxis<T>& value) {
    return ParameterType<std::vector<T>>::format(value.values());
  }
  static std::string describe(Limits limits) {
    return "per axis: " + ParameterType<T>::describe(limits);
  }
};

/// One declared parameter, tied to the field that holds its value.
struct Parameter {
  std::string name;
  std::string help;
  /// The values it takes, in words.
  std::string accepts;
  bool required = false;
  /// The field as text; empty when it is unset.
  std::function<std::string()> get;
  /// Reads text into the field, or throws UsageError.
  std::function<void(std::string_view)> set;
  /// Whether `set` can read back all that `get` writes. An array in memory has no such text.
  bool round_trips = true;
};

namespace detail {
template <class Type>
concept HasNoText = requires {
  Type::has_no_text;
};
}  // namespace detail

/// The parameters of a step. Its options declare them once, and validation, parsing and help all
/// follow from that. The fields must outlive this list.
class Parameters {
 public:
  /// Those that the options of a Step declare.
  template <class Options>
  requires requires { Options::step; }
  explicit Parameters(Options& options) : step_(Options::step) { options.declare(*this); }

  /// Declares a parameter whose default is the field's present value. Set `required` in the result
  /// for one that has none.
  template <class T>
  Parameter& add(std::string_view name, T& field, std::string_view help, Limits limits = {}) {
    using Type = ParameterType<T>;
    return list_.emplace_back(Parameter{
        .name = std::string(name),
        .help = std::string(help),
        .accepts = Type::describe(limits),
        .get = [&field] { return Type::format(field); },
        .set = [&field, limits](std::string_view text) { field = Type::parse(text, limits); },
        .round_trips = !detail::HasNoText<Type>});
  }

  /// Takes each undeclared name that starts with `prefix`, and keeps its value by the rest of the
  /// name. Declare a longer prefix first.
  template <class T>
  void add_family(const std::string& prefix, std::map<std::string, T>& field,
                  std::string_view help) {
    using Type = ParameterType<T>;
    list_.push_back({.name = prefix + "<name>",
                     .help = std::string(help),
                     .accepts = Type::describe({}),
                     .get = [] { return std::string(); },
                     .set = [](std::string_view /*text*/) {}});
    families_.push_back({prefix,
                         [&field] {
                           Texts texts;
                           for (const auto& [name, value] : field)
                             texts[name] = Type::format(value);
                           return texts;
                         },
                         [&field](const std::string& name, std::string_view text) {
                           field.insert_or_assign(name, Type::parse(text, {}));
                         }});
  }

  /// Sets a parameter from text. Throws UsageError for an unknown name or an unfit value.
  void set(std::string_view name, std::string_view text) const;

  /// Throws UsageError if a field is out of its limits or a required one is unset.
  void validate() const;

  /// The step as `Pipeline::parse` reads it: "mean size=3 border=shrink".
  [[nodiscard]] std::string text() const;

  [[nodiscard]] const std::vector<Parameter>& list() const { return list_; }

 private:
  using Texts = std::map<std::string, std::string>;
  struct Family {
    std::string prefix;
    std::function<Texts()> get;
    std::function<void(const std::string&, std::string_view)> set;
  };

  std::string step_;
  std::vector<Parameter> list_;
  std::vector<Family> families_;
};

}  // namespace ndcl
