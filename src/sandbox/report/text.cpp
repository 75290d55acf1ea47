#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "ndcl/sandbox/tuner.hpp"
#include "sandbox/code/kernel_source.hpp"

namespace ndcl {
namespace {

using TextRows = std::vector<std::vector<std::string>>;

std::string milliseconds(double seconds) {
  return fmt::format("{:.4g} ms", seconds * 1e3);
}

/// "12.3 M".
std::string amount(double value) {
  const int power =
      value < 1000 ? 0 : std::min(4, static_cast<int>(std::log10(value * 1.0005) / 3));
  return fmt::format("{:.3g}{}", value / std::pow(1000, power),
                     std::array{"", " k", " M", " G", " T"}.at(power));
}

std::string percent(double part, double whole) {
  return fmt::format("{:.0f}%", whole > 0 ? 100 * part / whole : 0);
}

/// The line that says most: the compiler's first error, or else the last.
std::string_view gist(const std::string& message) {
  const std::size_t error = message.find("error", message.find('\n'));
  const std::size_t start = message.rfind('\n', error) + 1;
  return detail::trimmed(
      std::string_view(message).substr(start, message.find('\n', start) - start));
}

std::string describe_grid(const KernelLaunch& launch) {
  return to_string(launch.global) +
         (launch.local ? " in groups of " + to_string(*launch.local) : "") +
         (launch.passes > 1 ? fmt::format(", in the first of {} passes", launch.passes) : "");
}

std::string work_table(const KernelProfile& profile) {
  TextRows rows{{"work", "amount", "a second", "the device's limit", "reached"}};
  for (const auto& [name, kind] : {std::pair("bytes that must move", &KernelWork::bytes),
                                   {"single-precision operations", &KernelWork::single_operations},
                                   {"double-precision operations", &KernelWork::double_operations},
                                   {"integer operations", &KernelWork::integer_operations},
                                   {"divisions and functions", &KernelWork::functions}}) {
    if (profile.work.*kind == 0 || profile.seconds == 0) continue;
    const double rate = profile.work.*kind / profile.seconds;
    rows.push_back({name, amount(profile.work.*kind), amount(rate), amount(profile.limits.*kind),
                    percent(rate, profile.limits.*kind)});
  }
  rows.push_back({"bytes loaded", amount(profile.loaded_bytes)});
  rows.push_back({"bytes stored", amount(profile.stored_bytes)});
  return format_table(rows);
}

std::string line_table(const KernelProfile& profile) {
  const auto count = [](double value) { return value > 0 ? fmt::format("{:.4g}", value) : ""; };
  TextRows rows{{"", "global", "", "", "local"},
                {"line", "loads", "stores", "coalesced", "loads", "stores", "conflicts",
                 "divergent", "source"}};
  for (const LineProfile& line : profile.lines) {
    rows.push_back({line.place, count(line.global_loads), count(line.global_stores),
                    line.coalescing ? percent(*line.coalescing, 1) : "", count(line.local_loads),
                    count(line.local_stores),
                    line.bank_conflicts ? fmt::format("{:.3g}x", *line.bank_conflicts) : "",
                    line.divergence ? percent(*line.divergence, 1) : "",
                    fmt::format("{:.60}", line.text)});
  }
  return format_table(rows);
}

std::string describe_profile(const KernelProfile& profile) {
  std::string text = fmt::format(
      "\n{}\n{}\ncounted on {} of {} work groups of {} items; a line's counts are for one "
      "item\n\n{}\n",
      to_string(profile.resources),
      milliseconds(profile.seconds) + " for this launch, and " +
          milliseconds(profile.launch_seconds) + " for an empty one",
      profile.simulated_groups, profile.groups, profile.group_items, work_table(profile));
  if (!profile.lines.empty()) text += line_table(profile) + "\n";
  for (const KernelFinding& finding : profile.findings) text += "- " + finding.text + "\n";
  return text + profile.main_limit + "\n";
}

/// A spreadsheet must not take it for a formula.
std::string csv_cell(std::string_view text) {
  const bool is_number = text.find_first_not_of("0123456789+-.e") == std::string_view::npos;
  if (is_number) return std::string(text);
  std::string cell =
      std::string_view("=+-@").find(text.front()) == std::string_view::npos ? "\"" : "\"'";
  for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
  return cell + '"';
}

}  // namespace

std::string to_string(const KernelResources& resources) {
  std::vector<std::string> parts;
  if (resources.registers) parts.push_back(fmt::format("{} registers", *resources.registers));
  if (resources.spilled_bytes) parts.push_back(format_bytes(*resources.spilled_bytes) + " spilled");
  if (resources.private_bytes)
    parts.push_back(format_bytes(*resources.private_bytes) + " of private memory");
  parts.push_back(format_bytes(resources.local_bytes) + " of local memory");
  return fmt::format("{} on {}: {}{}", resources.kernel, resources.target, fmt::join(parts, ", "),
                     resources.registers ? "" : "; its compiler tells nothing of registers");
}

std::string to_string(const KernelReport& report) {
  std::string text =
      report.printed + (report.printed.empty() || report.printed.ends_with('\n') ? "" : "\n");
  for (const std::string& fault : report.faults) text += "fault: " + fault + "\n";
  TextRows rows;
  for (const KernelLaunch& launch : report.launches) {
    if (!report.timing) text += "grid: " + describe_grid(launch) + "\n";
    rows.push_back({"kernel", launch.signature});
    rows.push_back(
        {"grid", describe_grid(launch) +
                     (report.launches.size() > 1 ? "; " + milliseconds(launch.seconds) : "")});
  }
  if (!report.timing) return text;

  const KernelTiming& timing = *report.timing;
  rows.push_back({"device", report.device});
  if (report.build_seconds > 0) rows.push_back({"build", milliseconds(report.build_seconds)});
  rows.push_back(
      {"time", fmt::format("{}, the median of {} runs; spread {}", milliseconds(timing.seconds),
                           timing.runs, milliseconds(timing.spread_seconds))});
  rows.push_back(
      {"rate", fmt::format("{:.1f} GB/s, {} of a copy's {:.1f} GB/s", timing.bytes_per_second / 1e9,
                           percent(timing.bytes_per_second, timing.copy_bytes_per_second),
                           timing.copy_bytes_per_second / 1e9)});
  for (const KernelComparison& comparison : report.comparisons)
    rows.push_back({comparison.matches ? "match" : "mismatch", comparison.description});
  text += format_table(rows);
  for (const KernelLaunch& launch : report.launches) {
    if (launch.profile) text += describe_profile(*launch.profile);
  }
  return text;
}

std::string to_string(const KernelTuning& tuning) {
  TextRows rows{{"rank", "variant", "time", "spread", "GB/s", "of a copy"}};
  std::string rejections;
  for (const Variant& variant : tuning.variants) {
    if (!variant.timing)
      rejections += fmt::format("rejected {}: {}\n", to_string(variant), gist(variant.rejection));
    if (!variant.timing) continue;
    const KernelTiming& timing = *variant.timing;
    const bool is_tied = std::ranges::count(tuning.variants, variant.rank, &Variant::rank) > 1;
    rows.push_back({fmt::format("{}{}", variant.rank, is_tied ? "=" : ""), to_string(variant),
                    milliseconds(timing.seconds), milliseconds(timing.spread_seconds),
                    fmt::format("{:.1f}", timing.bytes_per_second / 1e9),
                    percent(timing.bytes_per_second, timing.copy_bytes_per_second)});
  }
  std::string text = (rows.size() > 1 ? format_table(rows) : "") + rejections;
  if (const auto tied = std::ranges::count(tuning.variants, 1U, &Variant::rank); tied > 1)
    text += fmt::format(
        "{} variants tie for the first rank: their times differ by no more than the noise\n", tied);
  if (tuning.untried > 0)
    text += fmt::format("the search left {} variants untried\n", tuning.untried);
  return text;
}

std::string to_csv(const KernelTuning& tuning) {
  std::string text;
  if (tuning.variants.empty()) return text;
  for (const auto& [name, value] : tuning.variants.front().values) text += csv_cell(name) + ",";
  text += "rank,seconds,spread_seconds,runs,bytes_per_second,rejection\n";
  for (const Variant& variant : tuning.variants) {
    for (const auto& [name, value] : variant.values) text += csv_cell(value) + ",";
    const auto& timing = variant.timing;
    text += timing ? fmt::format("{},{:.6g},{:.6g},{},{:.6g},\n", variant.rank, timing->seconds,
                                 timing->spread_seconds, timing->runs, timing->bytes_per_second)
                   : fmt::format(",,,,,{}\n", csv_cell(gist(variant.rejection)));
  }
  return text;
}

}  // namespace ndcl
