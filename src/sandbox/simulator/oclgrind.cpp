#include "sandbox/simulator/oclgrind.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "core/text.hpp"
#include "runtime/source.hpp"
#include "sandbox/code/kernel_source.hpp"

namespace ndcl::detail {
namespace {

struct LoggedError {
  std::string headline;
  std::string kernel{};
  std::string work_item{};
  /// From 1. A race and a divergence have two.
  std::set<std::size_t> lines{};
};

/// A block starts with a line that is not indented.
std::vector<LoggedError> findings_in(std::string_view log) {
  std::vector<LoggedError> findings;
  for (const std::string_view line : split(log, '\n')) {
    if (trimmed(line).empty()) continue;
    if (line.front() != '\t' && line.front() != ' ') {
      findings.push_back({std::string(line.substr(0, line.find(" address 0x")))});
    }
    if (findings.empty()) continue;
    LoggedError& finding = findings.back();
    if (const std::size_t at = line.find("Global("); at != line.npos && finding.work_item.empty())
      finding.work_item = line.substr(at + 6, line.find(')', at) - at - 5);
    const std::string_view text = trimmed(line);
    if (text.starts_with("Kernel: ")) finding.kernel = trimmed(text.substr(8));
    if (text.starts_with("At line ")) {
      std::size_t number = 0;
      std::from_chars(text.data() + 8, text.data() + text.size(), number);
      finding.lines.insert(number);
    }
  }
  return findings;
}

}  // namespace

std::vector<std::string> oclgrind_command(const Device& device,
                                          const std::vector<std::string>& options) {
  // Its options take 32 bits.
  const auto number = [](std::size_t value) {
    return std::to_string(std::min<std::size_t>(value, 0xFFFFFFFF));
  };
  std::vector<std::string> words{"oclgrind",
                                 "--global-mem-size",
                                 number(device.memory_bytes),
                                 "--local-mem-size",
                                 number(device.local_memory_bytes),
                                 "--max-wgsize",
                                 number(device.max_work_group_size)};
  words.insert(words.end(), options.begin(), options.end());
  return words;
}

std::string for_simulator(std::string_view expanded) {
  std::string text =
      "#define __builtin_assume(x) ((void)0)\n#define __builtin_expect(x, usual) (x)\n#line 1\n";
  for (const std::string_view line : split(expanded, '\n'))
    text.append(directive(line, "line") ? "" : line).push_back('\n');
  return text;
}

SimulatedLines::SimulatedLines(const KernelCall& call) {
  const std::string expanded = expand_source(expanded_text(call), call.defines);
  places_ = line_places(expanded);
  for (const std::string_view line : split(expanded, '\n')) texts_.emplace_back(trimmed(line));
}

std::optional<std::string> simulator_failure(std::string_view log) {
  const std::size_t start = log.rfind("OCLGRIND FATAL ERROR");
  if (start == std::string_view::npos) return std::nullopt;
  const std::vector<std::string_view> lines = split(log.substr(start), '\n');
  return std::string(trimmed(lines[std::min<std::size_t>(1, lines.size() - 1)]));
}

std::vector<std::string> read_oclgrind_log(std::string_view log, const KernelCall& call) {
  const std::vector<KernelCall> calls = sequence_of(call);
  std::set<std::pair<std::string, std::set<std::size_t>>> seen;
  std::vector<std::string> errors;
  for (const LoggedError& finding : findings_in(log)) {
    // The rest is about the compiler, or about the log itself.
    if (finding.kernel.empty() || !seen.emplace(finding.headline, finding.lines).second) continue;
    std::string& error = errors.emplace_back(finding.headline);
    if (!finding.work_item.empty()) error += ", in the work item " + finding.work_item;
    if (calls.size() > 1) error += " of " + finding.kernel;
    const auto own = std::ranges::find_if(calls, [&](const KernelCall& one) {
      return one.name.empty() ? KernelSource(one).mentions(finding.kernel)
                              : one.name == finding.kernel;
    });
    const SimulatedLines lines(own == calls.end() ? calls.front() : *own);
    for (const std::size_t number : finding.lines) {
      if (lines.has(number))
        error += fmt::format("\n  {}: {}", lines.place(number), lines.text(number));
    }
  }
  return errors;
}

}  // namespace ndcl::detail
