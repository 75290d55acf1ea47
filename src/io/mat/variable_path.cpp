#include "io/mat/variable_path.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "core/text.hpp"
#include "ndcl/core/error.hpp"

namespace ndcl {
namespace {

constexpr std::string_view step_openers = ".({";

bool is_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

/// Empty if the text is not a list of whole numbers from 1.
Position parse_indices(std::string_view text) {
  Position indices;
  for (std::string_view item : split(text, ',')) {
    item.remove_prefix(std::min(item.find_first_not_of(' '), item.size()));
    std::size_t index = 0;
    const char* const end = item.data() + item.size();
    if (std::from_chars(item.data(), end, index).ptr != end || index == 0) return {};
    indices.push_back(index - 1);
  }
  return indices;
}

}  // namespace

std::vector<PathStep> parse_variable_path(std::string_view text) {
  const auto refuse = [text] {
    throw UsageError(
        fmt::format("'{}' is not a variable's name; write it as in MATLAB, counting from 1: "
                    "s.scan(2).img, c{{3}}",
                    text));
  };
  std::vector<PathStep> steps;
  for (std::string_view rest = text; steps.empty() || !rest.empty();) {
    const char opener = steps.empty() ? '.' : rest.front();
    if (!steps.empty()) rest.remove_prefix(1);
    if (opener == '.') {
      const std::string_view field = rest.substr(0, rest.find_first_of(step_openers));
      if (field.empty()) refuse();
      steps.push_back({.kind = PathStep::Kind::field, .field = std::string(field)});
      rest.remove_prefix(field.size());
      continue;
    }
    const std::size_t close = rest.find(opener == '(' ? ')' : '}');
    if (close == std::string_view::npos || step_openers.find(opener) == std::string_view::npos)
      refuse();
    steps.push_back({.kind = opener == '(' ? PathStep::Kind::element : PathStep::Kind::cell,
                     .indices = parse_indices(rest.substr(0, close))});
    if (steps.back().indices.empty()) refuse();
    rest.remove_prefix(close + 1);
  }
  return steps;
}

bool is_variable_name(std::string_view name) {
  const auto is_allowed = [](char c) { return is_letter(c) || c == '_' || (c >= '0' && c <= '9'); };
  return !name.empty() && name.size() <= 63 && is_letter(name.front()) &&
         std::ranges::all_of(name, is_allowed);
}

std::string variable_name_for(std::string_view name) {
  name.remove_prefix(name.find_last_of("./") + 1);
  name = name.substr(0, name.find_first_of(step_openers));
  return is_variable_name(name) ? std::string(name) : "data";
}

}  // namespace ndcl
