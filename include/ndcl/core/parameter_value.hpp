#pragma once

#include <initializer_list>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "ndcl/core/dtype.hpp"

#pragma GCC visibility push(default)
namespace ndcl {

class XData;

/// A distance or a duration, such as {6, "mm"}. The units are m, cm, mm, um, nm, angstrom, min, s,
/// ms and us. Without one it counts elements.
struct Length {
  double value = 0;
  std::string unit{};

  bool operator==(const Length&) const = default;
};

/// The value of a parameter, for a program that knows steps only by their names. Text is read as in
/// a pipeline, so it serves for a choice, the role of an axis and "@NAME" too.
class ParameterValue {
 public:
  using List = std::vector<ParameterValue>;
  using Array = std::shared_ptr<const XData>;

  /// Unset.
  ParameterValue() = default;
  ParameterValue(bool flag) : value_(flag) {}
  template <class T>
  requires std::is_arithmetic_v<T> ParameterValue(T number) : value_(static_cast<double>(number)) {}
  template <class T>
  requires std::is_enum_v<T> ParameterValue(T choice) : value_(std::string(name_of(choice))) {}
  ParameterValue(std::string text) : value_(std::move(text)) {}
  ParameterValue(const char* text) : value_(std::string(text)) {}
  ParameterValue(Length length) : value_(std::move(length)) {}
  ParameterValue(Array array) : value_(std::move(array)) {}
  ParameterValue(std::initializer_list<ParameterValue> items) : value_(List(items)) {}
  template <class T>
  ParameterValue(const std::vector<T>& items) : value_(List(items.begin(), items.end())) {}

  [[nodiscard]] bool is_set() const { return value_.index() != 0; }

  /// Null unless it holds a T: bool, double, std::string, Length, Array or List.
  template <class T>
  [[nodiscard]] const T* get_if() const {
    return std::get_if<T>(&value_);
  }

 private:
  std::variant<std::monostate, bool, double, std::string, Length, Array, List> value_;
};

/// As in a pipeline's text, except that an array is only described.
std::string to_string(const ParameterValue& value);

}  // namespace ndcl
#pragma GCC visibility pop
