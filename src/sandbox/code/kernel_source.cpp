#include "sandbox/code/kernel_source.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"
#include "ndcl/core/error.hpp"
#include "ndcl/core/path.hpp"
#include "runtime/source.hpp"
#include "sandbox/code/preprocessor.hpp"

namespace ndcl::detail {
namespace {

constexpr std::size_t max_sequence = 4096;

bool has_word(std::string_view text, std::string_view word) {
  return std::ranges::count(words_in(text), word) > 0;
}

/// The name and the text of the macro that a line defines; both are empty if it defines none.
std::pair<std::string, std::string> definition(std::string_view line) {
  const std::string_view rest = directive(line, "define").value_or("");
  const std::string name(rest.begin(), std::ranges::find_if_not(rest, is_word_part));
  return {
      name,
      std::string(rest.substr(0, std::min(rest.find("//"), rest.find("/*"))).substr(name.size()))};
}

/// Projects that compile their kernels into C++ wrap each file in a raw string.
std::string without_raw_quotes(std::string_view source) {
  std::string text;
  for (const std::string_view line : split(source, '\n')) {
    const std::string_view bare = trimmed(line);
    text.append(bare == "R\"(" || bare == ")\"" || bare == ")\";" ? "" : line).push_back('\n');
  }
  return text;
}

void take_macros_from_options(KernelCall& call) {
  const std::vector<std::string> words = split_words(std::exchange(call.build_options, {}));
  for (auto word = words.begin(); word != words.end(); ++word) {
    const std::string flag = word->substr(0, 2);
    if (flag != "-D" && flag != "-I") {
      call.build_options += (call.build_options.empty() ? "" : " ") + *word;
      continue;
    }
    if (*word == flag && word + 1 == words.end())
      throw UsageError(fmt::format("the options end with {}, which needs a value", flag));
    const std::string value = *word == flag ? *++word : word->substr(2);
    const std::size_t equals = value.find('=');
    if (flag == "-I") call.include.push_back(value);
    if (flag == "-D")
      call.defines.emplace(value.substr(0, equals),
                           equals == std::string::npos ? "1" : value.substr(equals + 1));
  }
}

}  // namespace

std::vector<KernelCall> sequence_of(const KernelCall& call) {
  if (call.then.size() >= max_sequence)
    throw UsageError(
        fmt::format("a sequence has at most {} kernels; repeat one instead", max_sequence));
  std::vector<KernelCall> calls{call};
  std::ranges::move(std::exchange(calls.front().then, {}), std::back_inserter(calls));
  const KernelCall& first = calls.front();
  for (KernelCall& own : calls) {
    if (!own.then.empty()) throw UsageError("only the first kernel of a sequence lists the others");
    take_macros_from_options(own);
    if (&own == &first) continue;
    if (own.file.empty() && own.source.empty())
      std::tie(own.file, own.source, own.more_files) =
          std::tie(first.file, first.source, first.more_files);
    own.defines.insert(first.defines.begin(), first.defines.end());
    own.include.insert(own.include.end(), first.include.begin(), first.include.end());
    if (own.build_options.empty()) own.build_options = first.build_options;
    own.row_major = own.row_major || first.row_major;
  }
  return calls;
}

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t\r") + 1);
}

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
  std::vector<std::filesystem::path> paths;
  if (call.source.empty()) paths.push_back(path_of(call.file));
  for (const std::string& file : call.more_files) paths.push_back(path_of(file));
  return without_raw_quotes(expand_together(call.source, paths, {}, call.include));
}

KernelSource::KernelSource(const KernelCall& call) : text_(expanded_text(call)) {
  for (const std::string_view line : split(text_, '\n')) {
    if (auto defined = definition(line); !defined.first.empty()) macros_.insert(std::move(defined));
  }
  give_way_to(call.defines);
}

bool KernelSource::mentions(std::string_view word) const {
  return has_word(text_, word);
}

std::optional<std::string> KernelSource::macro(const std::string& name,
                                               const Defines& defines) const {
  if (macros_.count(name) == 0) return std::nullopt;
  if (macros_.count(name) == 1) return macros_.find(name)->second;
  const Preprocessed result(text_, defines);
  if (!result.macros.contains(name)) return std::nullopt;
  return text_of_tokens(result.macros.at(name).body);
}

// The compiler would only warn, and then use the file's value.
void KernelSource::give_way_to(const Defines& defines) {
  bool may_clash = false;
  for (const auto& [name, value] : defines) {
    const std::string bare = name.substr(0, name.find('('));
    if (!is_identifier(bare)) throw UsageError(fmt::format("'{}' is no name for a macro", name));
    may_clash = may_clash || macros_.contains(bare);
  }
  if (!may_clash) return;
  const std::set<std::string> redefined = Preprocessed(text_, defines).redefined;
  const std::string old = std::exchange(text_, {});
  for (const std::string_view line : split(old, '\n')) {
    const std::string name = definition(line).first;
    // A definition may go on over several lines, so it stays, under another name.
    const std::size_t at =
        redefined.contains(name) ? line.size() - directive(line, "define").value().size() : 0;
    text_.append(line.substr(0, at))
        .append(at > 0 ? "ndcl_replaced_" : "")
        .append(line.substr(at))
        .push_back('\n');
  }
  for (const std::string& name : redefined)
    notes_.push_back(fmt::format("your value of {} takes the place of the source's own", name));
}

}  // namespace ndcl::detail
