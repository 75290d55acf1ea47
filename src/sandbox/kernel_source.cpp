#include "sandbox/kernel_source.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"
#include "ndcl/core/error.hpp"
#include "ndcl/core/path.hpp"
#include "runtime/source.hpp"

namespace ndcl::detail {
namespace {

bool has_word(std::string_view text, std::string_view word) {
  return std::ranges::count(words_in(text), word) > 0;
}

/// What the line defines a macro as, if it does.
std::optional<std::string_view> definition(std::string_view line, std::string_view name) {
  std::string_view rest = directive(line, "define").value_or("");
  if (!rest.starts_with(name)) return std::nullopt;
  rest.remove_prefix(name.size());
  if (!rest.empty() && is_word_part(rest.front())) return std::nullopt;
  return rest.substr(0, std::min(rest.find("//"), rest.find("/*")));
}

}  // namespace

std::vector<std::string_view> words_in(std::string_view text) {
  std::vector<std::string_view> words;
  for (auto end = text.begin(); end != text.end();) {
    const auto start = std::find_if(end, text.end(), is_word_part);
    end = std::find_if_not(start, text.end(), is_word_part);
    if (start != end) words.emplace_back(start, end);
  }
  return words;
}

std::string expanded_text(const KernelCall& call) {
  if (call.file.empty() && call.source.empty())
    throw UsageError("kernel needs file=... or source=...");
  return call.source.empty() ? expand_path(path_of(call.file), {}, call.include)
                             : expand_source(call.source, {});
}

KernelSource::KernelSource(const KernelCall& call) : text_(expanded_text(call)) {
  for (const auto& [name, value] : call.defines) check_replaceable(name);
}

bool KernelSource::mentions(std::string_view word) const {
  return has_word(text_, word);
}

std::optional<std::string> KernelSource::macro(std::string_view name) const {
  std::optional<std::string> found;
  for (const std::string_view line : split(text_, '\n')) {
    const auto value = definition(line, name);
    if (!value) continue;
    if (found && found != value)
      throw UsageError(fmt::format("the source defines {} in several ways; give its value", name));
    found = *value;
  }
  return found;
}

// The compiler would only warn, and then use the file's value.
void KernelSource::check_replaceable(const std::string& name) const {
  const std::string bare = name.substr(0, name.find('('));
  if (!is_identifier(bare)) throw UsageError(fmt::format("'{}' is no name for a macro", name));
  const std::vector<std::string_view> lines = split(text_, '\n');
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (has_word(directive(lines[i], "ifndef").value_or(""), bare) ||
        has_word(directive(lines[i], "if").value_or(""), bare) ||
        has_word(directive(lines[i], "ifdef").value_or(""), bare)) {
      return;
    }
    if (definition(lines[i], bare)) {
      throw UsageError(fmt::format(
          "{0} defines {1} itself, which would replace your value; put #ifndef {1} round it",
          line_places(text_)[i], bare));
    }
  }
}

}  // namespace ndcl::detail
