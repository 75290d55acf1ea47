#include "ndcl/process/axes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "core/text.hpp"
#include "data/axes.hpp"
#include "ndcl/process/roles.hpp"
#include "process/resolver.hpp"

namespace ndcl {
namespace {

/// In the order of `ParameterType<AxisName>::choices`.
std::vector<AxisName> all_roles() {
  std::vector<AxisName> roles{Axes::space};
  for (std::size_t role = 1; role < names_of(Axis{}).size(); ++role)
    roles.emplace_back(static_cast<Axis>(role));
  return roles;
}

/// With a role's own name for any other that it has.
std::string spelled_out(std::string_view word) {
  using Alias = std::pair<std::string_view, Axis>;
  static constexpr auto aliases = std::to_array<Alias>({{"t", Axis::time},
                                                        {"c", Axis::channel},
                                                        {"channels", Axis::channel},
                                                        {"coils", Axis::coil},
                                                        {"echoes", Axis::echo}});
  const auto found = std::ranges::find(aliases, to_lower(word), &Alias::first);
  return std::string(found == aliases.end() ? word : name_of(found->second));
}

/// Those of a list, which needs no commas if it has only letters that stand for roles.
std::vector<std::string_view> items_of(std::string_view text) {
  if (text.empty() || text.find_first_not_of("tcxyzTCXYZ") != std::string_view::npos)
    return split(text, ',');
  std::vector<std::string_view> letters;
  letters.reserve(text.size());
  for (const char& letter : text) letters.emplace_back(&letter, 1);
  return letters;
}

[[noreturn]] void refuse_role(AxisName role, const ArrayInfo& array) {
  std::vector<std::string_view> names;
  names.reserve(array.geometry.axes.size());
  for (const Axis axis : array.geometry.axes) names.push_back(name_of(axis));
  const bool has_names = std::ranges::count(names, name_of(Axis::unknown)) < std::ssize(names);
  throw UsageError(fmt::format(
      "the {} array has no axis {}, {}; give a number, or name the array's axes",
      to_string(array.spec.shape),
      role == Axes::space ? "in space" : "named " + ParameterType<AxisName>::format(role),
      has_names ? fmt::format("only {}", fmt::join(names, ",")) : "nor any other name"));
}

}  // namespace

Axes detail::numbers_of(AxisName name, const ArrayInfo& array) {
  if (name >= 0) return name;
  Axes numbers;
  for (std::size_t axis = 0; axis < array.geometry.axes.size(); ++axis) {
    const Axis role = array.geometry.axes[axis];
    if (name == Axes::space ? is_spatial(role) : name == AxisName(role))
      numbers.push_back(static_cast<int>(axis));
  }
  if (numbers.empty()) refuse_role(name, array);
  return numbers;
}

std::vector<std::string> ParameterType<AxisName>::choices() {
  std::vector<std::string> names(names_of(Axis{}).begin(), names_of(Axis{}).end());
  names.front() = "space";
  return names;
}

AxisName ParameterType<AxisName>::parse(std::string_view text, Limits /*limits*/) {
  if (text.empty() || std::isalpha(static_cast<unsigned char>(text.front())) == 0)
    return ParameterType<int>::parse(text, {0, Shape::max_rank - 1});
  const std::vector<std::string> names = choices();
  return all_roles().at(detail::parse_choice(
      spelled_out(text), std::vector<std::string_view>(names.begin(), names.end())));
}

std::string ParameterType<AxisName>::format(AxisName axis) {
  if (axis >= 0) return std::to_string(axis);
  const std::vector<AxisName> roles = all_roles();
  const auto role = std::ranges::find_if(roles, [&](int one) { return one == axis; });
  return role == roles.end() ? std::to_string(axis) : choices().at(role - roles.begin());
}

ParameterValue ParameterType<AxisName>::to_value(AxisName axis) {
  return axis >= 0 ? ParameterValue(static_cast<int>(axis)) : ParameterValue(format(axis));
}

bool ParameterType<AxisName>::resolve(AxisName& axis, detail::Resolver& resolver) {
  resolver.axes = detail::numbers_of(axis, resolver.input);
  if (resolver.axes.size() > 1) throw UsageError("that is several axes, and it takes one");
  return std::exchange(axis, resolver.axes.front()) < 0;
}

Axes ParameterType<Axes>::parse(std::string_view text, Limits limits) {
  Axes axes;
  for (const std::string_view item : items_of(text))
    axes.push_back(ParameterType<AxisName>::parse(item, limits));
  return axes;
}

std::string ParameterType<Axes>::format(const Axes& axes) {
  return to_string(to_value(axes));
}

ParameterValue ParameterType<Axes>::to_value(const Axes& axes) {
  return detail::to_value(std::vector<AxisName>(axes.begin(), axes.end()));
}

bool ParameterType<Axes>::resolve(Axes& axes, detail::Resolver& resolver) {
  if (axes.empty()) return false;
  resolver.axes.clear();
  for (const int name : axes)
    std::ranges::copy(detail::numbers_of(name, resolver.input), std::back_inserter(resolver.axes));
  return std::exchange(axes, resolver.axes) != resolver.axes;
}

Roles ParameterType<Roles>::parse(std::string_view text, Limits limits) {
  Roles roles;
  if (text.empty()) return roles;
  for (const std::string_view item : items_of(text))
    roles.push_back(ParameterType<Axis>::parse(spelled_out(item), limits));
  return roles;
}

}  // namespace ndcl
