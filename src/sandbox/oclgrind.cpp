#include "sandbox/oclgrind.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "core/text.hpp"
#include "runtime/source.hpp"

namespace ndcl::detail {
namespace {

struct Finding {
  std::string headline;
  std::string work_item{};
  /// From 1. A race and a divergence have two.
  std::set<std::size_t> lines{};
};

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t\r") + 1);
}

/// A block starts with a line that is not indented.
std::vector<Finding> findings_in(std::string_view log) {
  std::vector<Finding> findings;
  for (const std::string_view line : split(log, '\n')) {
    if (trimmed(line).empty()) continue;
    if (line.front() != '\t' && line.front() != ' ') {
      findings.push_back({std::string(line.substr(0, line.find(" address 0x")))});
    }
    if (findings.empty()) continue;
    Finding& finding = findings.back();
    if (const std::size_t at = line.find("Global("); at != line.npos && finding.work_item.empty())
      finding.work_item = line.substr(at + 6, line.find(')', at) - at - 5);
    if (const std::string_view text = trimmed(line); text.starts_with("At line ")) {
      std::size_t number = 0;
      std::from_chars(text.data() + 8, text.data() + text.size(), number);
      finding.lines.insert(number);
    }
  }
  return findings;
}

}  // namespace

std::vector<std::string> oclgrind_command(const Device& device) {
  // Its options take 32 bits.
  const auto option = [](std::size_t value) {
    return std::to_string(std::min<std::size_t>(value, 0xFFFFFFFF));
  };
  return {"oclgrind", "--data-races",
          // An access that this compiler would optimise away may be kept by the device's.
          "--build-options", "-cl-opt-disable", "--global-mem-size", option(device.memory_bytes),
          "--local-mem-size", option(device.local_memory_bytes), "--max-wgsize",
          option(device.max_work_group_size)};
}

std::string without_line_marks(std::string_view expanded) {
  std::string text;
  for (const std::string_view line : split(expanded, '\n'))
    text.append(directive(line, "line") ? "" : line).push_back('\n');
  return text;
}

std::vector<std::string> read_oclgrind_log(std::string_view log, std::string_view expanded) {
  const std::vector<std::string_view> lines = split(expanded, '\n');
  const std::vector<std::string> places = line_places(expanded);
  std::set<std::pair<std::string, std::set<std::size_t>>> seen;
  std::vector<std::string> errors;
  for (const auto& [headline, work_item, numbers] : findings_in(log)) {
    const bool is_about_the_log = headline.starts_with("Oclgrind: ");
    if (is_about_the_log || !seen.emplace(headline, numbers).second) continue;
    std::string& error = errors.emplace_back(headline);
    if (!work_item.empty()) error += ", in the work item " + work_item;
    for (const std::size_t number : numbers) {
      if (number >= 1 && number <= lines.size())
        error += fmt::format("\n  {}: {}", places[number - 1], trimmed(lines[number - 1]));
    }
  }
  return errors;
}

}  // namespace ndcl::detail
