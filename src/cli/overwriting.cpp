#include "overwriting.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <iostream>

#include "ndcl/core/path.hpp"
#include "ndcl/core/text.hpp"
#include "ndcl/io/files.hpp"
#include "system/console.hpp"

namespace ndcl::cli {
namespace {

bool has_person() {
  return system::is_terminal(stdin) && system::is_terminal(stderr) && system::is_in_foreground();
}

bool is_there(const std::filesystem::path& path) {
  std::error_code absent;
  return exists(path, absent);
}

/// Empty for a file that is no readable MAT or HDF5 file.
std::vector<std::string> variables_in(const std::filesystem::path& path) {
  std::vector<std::string> names;
  const bool is_mat = format_name(path) == "MAT";
  if (!is_mat && format_name(path) != "HDF5") return names;
  try {
    for (const VariableInfo& variable : inspect(text_of(path)).variables) {
      const std::string name =
          variable.name.substr(0, variable.name.find_first_of(is_mat ? ".({" : "", 1));
      if (names.empty() || names.back() != name) names.push_back(name);
    }
  } catch (const FileError&) {
    return {};
  }
  return names;
}

bool is_like(const Location& output, const Location& input) {
  return !format_name(output.path).empty() && format_name(output.path) == format_name(input.path);
}

/// Writing back to where an input came from is no slip.
bool looks_like_input(const Location& output, const std::vector<std::string>& inputs) {
  bool is_alike = false;
  for (const std::string& text : inputs) {
    const Location input = parse_location(text);
    if (share_a_file(input.path, output.path) && (input.name.empty() || input.name == output.name))
      return false;
    is_alike = is_alike || is_like(output, input);
  }
  return is_alike;
}

bool replaces_anything(const Location& output, const std::set<std::string>& written) {
  if (std::ranges::none_of(files_of(output.path), is_there)) return false;
  return written.empty() ||
         std::ranges::any_of(variables_in(output.path), [&](const std::string& name) {
           return written.contains(name) || written.contains('/' + name);
         });
}

void ask(const Location& output, const std::string& question) {
  fmt::print(stderr, "ndcl: {} [y/N] ", question);
  std::string answer;
  if (!std::getline(std::cin, answer)) fmt::print(stderr, "\n");
  if (to_lower(answer) == "y" || to_lower(answer) == "yes") return;
  throw FileError(
      fmt::format("'{}' is left as it was; --force replaces it unasked", to_string(output)));
}

}  // namespace

void protect_pairs(const Location& output, const std::vector<std::string>& words) {
  for (const std::string& word : words) {
    for (const std::string& text : {word, word.substr(word.find('=') + 1)}) {
      const std::filesystem::path other = parse_location(text).path;
      if (files_of(other).size() < 2 || !share_a_file(other, output.path) ||
          to_lower(text_of(other.extension())) == to_lower(text_of(output.path.extension())))
        continue;
      throw UsageError(fmt::format(
          "the output '{}' would replace '{}', since a .cfl and its .hdr are one array; give the "
          "output another name",
          text_of(output.path), text_of(other)));
    }
  }
}

void protect_operands(const ArrayWriter& output, const std::string& name,
                      const std::vector<std::string>& words, const Location& in_place) {
  for (const std::string& word : words) {
    const std::string text = word.substr(word.find('=') + 1);
    const std::filesystem::path path = parse_location(text).path;
    // A word without an extension is no operand, even beside a CFL of its name.
    if (text.find('.') == std::string::npos || !is_there(path) ||
        !share_a_file(path, output.location().path))
      continue;
    const ArrayReader operand(text);
    if (!output.replaces(operand, name) || to_string(operand.location()) == to_string(in_place))
      continue;
    throw UsageError(fmt::format("the output '{}' would replace '{}'; give it another name",
                                 to_string(output.location()), text));
  }
}

std::vector<Option> Overwriting::with_options(std::vector<Option> options) {
  options.insert(
      options.end(),
      {{"--force", Option::flag,
        "Replace an output unasked, and a MAT or HDF5 file with all its variables"},
       {"--no-clobber", Option::flag, "Fail rather than replace a file, or a variable of one"}});
  return options;
}

Overwriting::Overwriting(const Arguments& arguments)
    : keeps_all_(arguments.has("--no-clobber")), asks_(!arguments.has("--force") && has_person()) {
  if (keeps_all_ && arguments.has("--force"))
    throw UsageError("--force and --no-clobber contradict each other; give one of them");
}

void Overwriting::confirm(const Location& output, const std::set<std::string>& written,
                          const std::vector<std::string>& inputs) const {
  if ((!keeps_all_ && !asks_) || !replaces_anything(output, written)) return;
  if (keeps_all_) {
    throw FileError(fmt::format("'{}' exists, and --no-clobber keeps it; give another name",
                                to_string(output)));
  }
  if (looks_like_input(output, inputs)) {
    ask(output, fmt::format("'{}' exists and looks like another input, but it is the output. "
                            "Replace it?",
                            to_string(output)));
  }
}

}  // namespace ndcl::cli
