#include "jobs.hpp"

#include <fmt/format.h>

#include <map>

#include "ndcl/core/path.hpp"
#include "ndcl/io/location.hpp"
#include "ndcl/process/registry.hpp"
#include "outputs.hpp"

namespace ndcl::cli {
namespace {

namespace fs = std::filesystem;

/// Where the steps begin, after at least two files.
std::size_t count_files(const std::vector<std::string>& words) {
  const Registry registry = Registry::builtin();
  for (std::size_t count = 2; count < words.size(); ++count) {
    const std::string name = words[count].substr(0, words[count].find(' '));
    if (is_folder(words[count - 1])) return count;
    if (std::ranges::count(registry.steps(), name, &StepInfo::name) > 0) break;
  }
  if (is_folder(words.back()) && words.back().find('=') == std::string::npos &&
      std::ranges::count(registry.steps(), words.back(), &StepInfo::name) == 0)
    throw UsageError("steps are required after the output folder; see ndcl ops");
  // A step stays a step beside a CFL of its name.
  if (words[2].find('=') == std::string::npos && words[2].find('.') != std::string::npos &&
      !format_name(parse_location(words[2]).path).empty())
    throw UsageError("several inputs need a folder as the output, as in: a.mat b.mat out/ STEP...");
  return 2;
}

/// Through a link, what is made of one input could replace another.
void protect_other_inputs(const std::vector<std::string>& inputs, const fs::path& folder) {
  std::error_code ignored;
  std::map<fs::path, fs::path> names;
  for (const std::string& input : inputs) {
    const fs::path path = parse_location(input).path;
    names.emplace(fs::canonical(path, ignored), path);
  }
  names.erase(fs::path());
  for (const auto& [real, path] : names) {
    const auto found = names.find(fs::canonical(folder / path.filename(), ignored));
    if (found != names.end() && found->first != real) {
      throw UsageError(fmt::format("the result of '{}' would replace '{}'; choose another folder",
                                   text_of(path), text_of(found->second)));
    }
  }
}

}  // namespace

Jobs::Jobs(const Arguments& arguments) {
  std::vector<std::string> words{arguments.text("IN"), arguments.text("OUT")};
  std::ranges::copy(arguments.list("STEP"), std::back_inserter(words));
  const auto last_file = words.begin() + static_cast<std::ptrdiff_t>(count_files(words)) - 1;
  inputs.assign(words.begin(), last_file);
  steps.assign(last_file + 1, words.end());
  if (!is_folder(*last_file)) {
    outputs = {*last_file};
    return;
  }

  folder = *last_file;
  protect_other_inputs(inputs, path_of(folder));
  if (arguments.has("--save")) {
    for (const std::string& word : arguments.list("--save"))
      protect_other_inputs(inputs, path_of(word.substr(word.find('=') + 1)));
  }
  std::map<fs::path, std::string> taken;
  for (const std::string& input : inputs) {
    const fs::path path = parse_location(input).path;
    const fs::path output = path_of(folder) / path.filename();
    if (share_a_file(path, output))
      throw UsageError(fmt::format("the result would replace '{}'; choose another folder", input));
    // A pattern such as scan.* gives both names of one pair.
    const auto [other, is_new] = taken.emplace(files_of(output).front(), input);
    if (!is_new && (files_of(path).size() == 1 || !share_a_file(path_of(other->second), path))) {
      throw UsageError(fmt::format("'{}' and '{}' would both be written to '{}'; run them apart",
                                   other->second, input, text_of(output)));
    }
    outputs.push_back(text_of(output));
  }
}

}  // namespace ndcl::cli
