#include "sandbox/binding/scope.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/promotion.hpp"
#include "core/text.hpp"
#include "ndcl/core/error.hpp"

namespace ndcl::detail {
namespace {

constexpr std::ptrdiff_t max_open_names = 32;

[[noreturn]] void refuse(const std::string& what, const std::string& text, std::string_view cause) {
  throw UsageError(fmt::format("{}={:.60}: {}", what, text, cause));
}

}  // namespace

void Scope::begin_pass(std::size_t pass) {
  known_ = {{"pass", Number{pass}}};
}

Scope& Scope::earlier_with(const std::string& what, const std::string& name) {
  for (Scope* scope = earlier_; scope != nullptr; scope = scope->earlier_) {
    if (scope->call_.arguments.contains(name)) return *scope;
  }
  refuse(what, "@" + name, "no earlier kernel has such an argument");
}

std::vector<Number> Scope::numbers(const std::string& what, const std::string& text, DType dtype) {
  if (text.starts_with('@')) {
    Scope& owner = earlier_with(what, text.substr(1));
    return owner.numbers(what, owner.call_.arguments.at(text.substr(1)).text, dtype);
  }
  try {
    return evaluate(
        text, [this](const std::string& name) { return look_up(name); }, is_floating(dtype));
  } catch (const UsageError& error) {
    refuse(what, text, error.what());
  }
}

Number Scope::number(const std::string& what, const std::string& text) {
  const std::vector<Number> list = numbers(what, text);
  if (list.size() != 1) refuse(what, text, "give one number");
  return list.front();
}

Shape Scope::shape(const std::string& what, const std::string& text) {
  if (const auto named = is_identifier(text) ? shape_of_(text) : std::nullopt) return *named;
  std::vector<std::size_t> lengths;
  for (const auto [value, is_whole] : numbers(what, text)) {
    if (!(value >= 0 && value <= Shape::max_count) || value != floor(value))
      refuse(what, text, fmt::format("{} is no length", value.rounded()));
    lengths.push_back(value.as<std::size_t>());
  }
  return Shape(lengths);
}

Number Scope::look_up(const std::string& name) {
  using Limits = std::numeric_limits<double>;
  if (name == "true" || name == "false") return {name == "true" ? 1 : 0, true};
  if (to_lower(name) == "inf") return {Limits::infinity(), false};
  if (to_lower(name) == "nan") return {Limits::quiet_NaN(), false};

  const auto [entry, is_new] = known_.try_emplace(name);
  if (entry->second) return *entry->second;
  const auto open = std::ranges::count_if(known_, [](const auto& one) { return !one.second; });
  if (!is_new || open > max_open_names) {
    throw UsageError(
        fmt::format("{} depends on itself, or on a chain of over {} names", name, max_open_names));
  }
  const std::size_t dot = name.find('.');
  // A struct's field is an argument too.
  return entry->second.emplace(dot == std::string::npos || call_.arguments.contains(name)
                                   ? defined(name)
                                   : length(name.substr(0, dot), name.substr(dot + 1)));
}

Number Scope::length(const std::string& array, const std::string& part) {
  std::optional<Shape> lengths = shape_of_(array);
  const std::string& grid = array == "local" ? call_.local : call_.global;
  if (!lengths && (array == "local" || array == "global") && !grid.empty())
    lengths = shape(array, grid);
  if (!lengths) throw UsageError(fmt::format("'{}' has no lengths here", array));
  if (part == "count") return {lengths->count()};
  if (part == "rank") return {lengths->significant_rank()};
  if (part.empty() || part.size() > 2 || part.find_first_not_of("0123456789") != std::string::npos)
    throw UsageError(fmt::format("write {0}.0 for an axis, {0}.count or {0}.rank", array));
  return {(*lengths)[std::stoul(part)]};
}

Number Scope::defined(const std::string& name) {
  if (call_.defines.contains(name)) return number(name, call_.defines.at(name));
  if (shape_of_(name))
    throw UsageError(fmt::format("{0} is an array; write {0}.0 or {0}.count", name));
  if (call_.arguments.contains(name)) return number(name, call_.arguments.at(name).text);
  if (const auto macro = source_.macro(name, call_.defines)) return number(name, *macro);
  if (earlier_ != nullptr) return earlier_->look_up(name);
  throw UsageError(fmt::format("'{}' is no number, macro or argument", name));
}

}  // namespace ndcl::detail
