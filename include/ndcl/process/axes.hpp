#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "ndcl/core/parameters.hpp"
#include "ndcl/data/geometry.hpp"

#pragma GCC visibility push(default)
namespace ndcl {

/// An axis by its number or by its role. A role is a negative number until planning looks it up in
/// the array's geometry.
class AxisName {
 public:
  constexpr AxisName(int number) : number_(number) {}
  constexpr AxisName(Axis role) : number_(first_role - static_cast<int>(role)) {}
  constexpr operator int() const { return number_; }

 private:
  static constexpr int first_role = -100;
  int number_;
};

/// Axes by their numbers or roles: `{0, 1}`, `Axis::time` or `{Axes::space, Axis::time}`.
class Axes : public std::vector<int> {
 public:
  /// Those of x, y and z that the array has, in its order.
  static constexpr AxisName space{-99};

  using vector::vector;
  Axes() = default;
  Axes(std::vector<int> numbers) : vector(std::move(numbers)) {}
  Axes(Axis role) : Axes(AxisName(role)) {}
  Axes(AxisName one) : vector{one} {}
  Axes(std::initializer_list<AxisName> names) : vector(names.begin(), names.end()) {}
};

template <>
struct ParameterType<AxisName> {
  static constexpr auto kind = ParameterKind::axis;

  static AxisName parse(std::string_view text, Limits limits);
  static std::string format(AxisName axis);
  static std::string describe(Limits /*unused*/) {
    return "a number from 0, or a role such as time";
  }
  static std::vector<std::string> choices();
  static ParameterValue to_value(AxisName axis);
  static bool resolve(AxisName& axis, detail::Resolver& resolver);
};

template <>
struct ParameterType<Axes> {
  static constexpr auto kind = ParameterKind::axis;
  static constexpr bool is_list = true;

  static Axes parse(std::string_view text, Limits limits);
  static std::string format(const Axes& axes);
  static std::string describe(Limits /*unused*/) {
    return "list: numbers from 0, or roles such as space and time";
  }
  static std::vector<std::string> choices() { return ParameterType<AxisName>::choices(); }
  static ParameterValue to_value(const Axes& axes);
  static bool resolve(Axes& axes, detail::Resolver& resolver);
};

}  // namespace ndcl
#pragma GCC visibility pop
