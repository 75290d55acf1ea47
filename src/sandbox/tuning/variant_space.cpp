#include "sandbox/tuning/variant_space.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <list>

#include "sandbox/binding/inputs.hpp"

namespace ndcl::detail {
namespace {

constexpr std::size_t max_combinations = 2'000'000;
constexpr std::size_t max_values = 1024;

/// FIRST..LAST, and perhaps +STEP or xFACTOR. Any other text is one value.
void add_values(const std::string& text, std::vector<std::string>& values) {
  if (text.find("..") == std::string::npos) return values.push_back(text);
  std::string_view rest = text;
  const auto take = [&](std::string_view sign, std::int32_t& number) {
    if (!rest.starts_with(sign)) return false;
    const auto [end, error] =
        std::from_chars(rest.data() + sign.size(), rest.data() + rest.size(), number);
    if (error == std::errc()) rest.remove_prefix(end - rest.data());
    return error == std::errc();
  };
  std::int32_t first = 0;
  std::int32_t last = 0;
  std::int32_t step = 1;
  const bool has_ends = take("", first) && take("..", last);
  const bool multiplies = !take("+", step) && (take("x", step) || take("*", step));
  if (!has_ends || !rest.empty() || first > last || step < (multiplies ? 2 : 1) ||
      (multiplies && first < 1))
    throw UsageError(fmt::format(
        "'{}' is no rising range of whole numbers, such as 1..8, 16..64+16 or 32..1024x2", text));
  for (std::int64_t value = first; value <= last && values.size() <= max_values;
       value = multiplies ? value * step : value + step)
    values.push_back(std::to_string(value));
}

KernelCall& kernel_at(KernelCall& call, std::size_t index) {
  return index == 0 ? call : call.then.at(index - 1);
}

/// From "2.local", the second kernel and "local".
std::pair<std::optional<std::size_t>, std::string> target_of(const KernelCall& call,
                                                             const std::string& name) {
  std::size_t number = 0;
  const auto [end, error] = std::from_chars(name.data(), name.data() + name.size(), number);
  if (error != std::errc() || *end != '.') return {std::nullopt, name};
  if (number < 1 || number > call.then.size() + 1)
    throw UsageError(fmt::format("{}: there is no such kernel", name));
  return {number - 1, end + 1};
}

/// False if it is none of the kernel's settings.
bool set(KernelCall& call, const std::string& name, const std::string& value) {
  if (name == "local" || name == "global" || name == "repeat") {
    (name == "local" ? call.local : name == "global" ? call.global : call.repeat) = value;
  } else if (call.arguments.contains(name)) {
    call.arguments[name] = value;
  } else {
    return false;
  }
  return true;
}

void assign(KernelCall& call, const std::string& tuned, const std::string& value) {
  const auto [kernel, name] = target_of(call, tuned);
  for (std::size_t i = kernel.value_or(0); i <= kernel.value_or(call.then.size()); ++i) {
    if (set(kernel_at(call, i), name, value)) return;
  }
  kernel_at(call, kernel.value_or(0)).defines[name] = value;
}

/// A misspelt name would time the same kernel again and again.
void check_used(const std::vector<KernelCall>& calls, const std::list<KernelSource>& sources,
                const std::string& name) {
  std::string texts = "local global repeat";
  for (const KernelCall& call : calls) {
    texts += fmt::format(" {} {} {}", call.global, call.local, call.repeat);
    for (const auto& [other, value] : call.arguments) texts += " " + value.text;
    for (const auto& [other, value] : call.defines) texts += " " + value;
    if (call.arguments.contains(name)) return;
  }
  const auto mentions = [&](const KernelSource& source) { return source.mentions(name); };
  if (std::ranges::none_of(sources, mentions) && std::ranges::count(words_in(texts), name) == 0)
    throw UsageError(fmt::format("nothing uses {}, so there is no point in tuning it", name));
}

bool is_allowed(const KernelCall& call, const KernelSource& source,
                const std::vector<std::string>& constraints, Inputs& inputs) {
  // The signature is not known yet, but an argument that names a file or a generator is an array.
  std::vector<std::string> open;
  Scope scope(call, source, [&](const std::string& name) -> std::optional<Shape> {
    const auto given = call.arguments.find(name);
    if (given == call.arguments.end() || std::ranges::count(open, name) > 0 ||
        is_list(given->second.text))
      return std::nullopt;
    open.push_back(name);
    const auto shape = inputs.shape_of(given->second, {call, name, scope}, scope);
    open.pop_back();
    return shape;
  });
  return std::ranges::all_of(constraints, [&](const std::string& constraint) {
    return scope.number("where", constraint).value != 0;
  });
}

}  // namespace

VariantValues VariantSpace::at(std::size_t variant) const {
  VariantValues chosen;
  for (std::size_t i = 0; i < names.size(); ++i) chosen[names[i]] = values[i][choices[i][variant]];
  return chosen;
}

KernelCall with_values(KernelCall call, const VariantValues& values) {
  for (const auto& [name, value] : values) assign(call, name, value);
  return call;
}

VariantSpace space_of(const KernelCall& call, const KernelTuneOptions& tuning) {
  VariantSpace space;
  std::size_t combinations = 1;
  KernelCall current = call;
  for (const auto& [name, texts] : tuning.choices) {
    std::vector<std::string>& values = space.values.emplace_back();
    for (const std::string& text : texts) add_values(text, values);
    if (values.empty() || values.size() > max_values)
      throw UsageError(fmt::format("give 1 to {} values to try for {}", max_values, name));
    combinations *= values.size();
    if (combinations > max_combinations)
      throw UsageError(fmt::format("there are over {} combinations to try", max_combinations));
    space.names.push_back(name);
    assign(current, name, values.front());
  }
  const std::vector<KernelCall> calls = sequence_of(current);
  const std::list<KernelSource> sources(calls.begin(), calls.end());
  for (const std::string& name : space.names)
    check_used(calls, sources, target_of(call, name).second);

  current.defines = calls.front().defines;
  Inputs inputs;
  space.choices.resize(space.names.size());
  std::vector<std::uint16_t> places(space.names.size());
  for (std::size_t combination = 0; combination < combinations; ++combination) {
    if (is_allowed(current, sources.front(), tuning.constraints, inputs)) {
      for (std::size_t i = 0; i < places.size(); ++i) space.choices[i].push_back(places[i]);
      ++space.size;
    }
    for (std::size_t i = places.size(); i-- > 0;) {
      places[i] = static_cast<std::uint16_t>((places[i] + 1) % space.values[i].size());
      assign(current, space.names[i], space.values[i][places[i]]);
      if (places[i] > 0) break;
    }
  }
  if (space.size == 0) throw UsageError("no combination meets the constraints");
  return space;
}

}  // namespace ndcl::detail
