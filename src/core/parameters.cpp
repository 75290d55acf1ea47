#include "ndcl/core/parameters.hpp"

#include <fmt/format.h>

#include "core/text.hpp"
#include "core/words.hpp"
#include "ndcl/core/error.hpp"

namespace ndcl {
namespace {

bool is_replaced(const Parameter& parameter, const std::vector<Parameter>& all) {
  const auto other = std::ranges::find(all, parameter.name, &Parameter::replaces);
  return other != all.end() && !other->get().empty();
}

}  // namespace

const Parameter* Parameters::find(std::string_view name) const {
  const auto found = std::ranges::find(list_, name, &Parameter::name);
  if (found != list_.end()) return &*found;
  for (const Family& family : families_) {
    if (name.starts_with(family.prefix)) return &list_[family.index];
  }
  return nullptr;
}

void Parameters::set(std::string_view name, std::string_view text) const {
  const auto found = std::ranges::find(list_, name, &Parameter::name);
  if (found == list_.end()) return assign(name, std::string(text));
  blaming(fmt::format("{} {}", step_, name), [&] { found->set(text); });
}

void Parameters::assign(std::string_view name, const ParameterValue& value) const {
  const Parameter* const found = find(name);
  const auto refuse_name = [&](std::string_view cause) {
    std::vector<std::string> names(list_.size());
    std::ranges::transform(list_, names.begin(), &Parameter::name);
    throw UsageError(
        fmt::format("{} has no parameter '{}'{}; {}", step_, name, cause, suggest(name, names)));
  };
  if (found == nullptr) return refuse_name("");
  if (found->name == name)
    return blaming(fmt::format("{} {}", step_, name), [&] { found->assign(value); });
  const Family& family =
      *std::ranges::find(families_, static_cast<std::size_t>(found - list_.data()), &Family::index);
  try {
    family.assign(std::string(name.substr(family.prefix.size())), value);
  } catch (const UsageError& error) {
    refuse_name(fmt::format(", and as a value of your own, {}", error.what()));
  }
}

void Parameters::validate() const {
  for (const Parameter& parameter : list_) {
    if (!parameter.unread_without.empty()) {
      throw UsageError(fmt::format("{}: {}={} has no effect without {}", step_, parameter.name,
                                   parameter.get(), parameter.unread_without));
    }
    // Reading a value back from its own text applies the same limits as parsing does.
    if (const std::string text = parameter.get(); !text.empty()) {
      if (parameter.round_trips) set(parameter.name, text);
    } else if (parameter.required && !is_replaced(parameter, list_)) {
      throw UsageError(
          fmt::format("{} needs {}=... ({})", step_, parameter.name, parameter.accepts));
    }
  }
}

std::vector<Parameter> Parameters::members() const {
  std::vector<Parameter> all;
  for (const Family& family : families_) {
    for (Parameter& member : family.members()) {
      member.is_per_element = list_[family.index].is_per_element;
      all.push_back(std::move(member));
    }
  }
  return all;
}

std::string Parameters::text() const {
  std::string text = step_;
  for (const Parameter& parameter : list_) {
    const std::string value = parameter.get();
    if (!value.empty() && !is_replaced(parameter, list_))
      text += fmt::format(" {}={}", parameter.name, quote_word(value));
  }
  for (const Parameter& member : members())
    text += fmt::format(" {}={}", member.name, quote_word(member.get()));
  return text;
}

std::string Parameters::identity() const {
  const auto holds_array = [](const Parameter& parameter) {
    return !parameter.round_trips && (parameter.kind != ParameterKind::array ||
                                      parameter.value().get_if<ParameterValue::Array>() != nullptr);
  };
  const bool has_arrays =
      std::ranges::any_of(list_, holds_array) || std::ranges::any_of(members(), holds_array);
  return has_arrays ? "" : text();
}

}  // namespace ndcl
