#include "kernel_report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "progress.hpp"
#include "table.hpp"

namespace ndcl::cli {
namespace {

std::string milliseconds(double seconds) {
  return fmt::format("{:.4g} ms", seconds * 1e3);
}

double share_of_copy(const KernelTiming& timing) {
  return timing.copy_bytes_per_second > 0 ? timing.bytes_per_second / timing.copy_bytes_per_second
                                          : 0;
}

/// The line that says most: the compiler's first error, or else the last.
std::string_view gist(const std::string& message) {
  const std::size_t error = message.find("error", message.find('\n'));
  const std::size_t start = message.rfind('\n', error) + 1;
  const auto line = std::string_view(message).substr(start, message.find('\n', start) - start);
  return line.substr(std::min(line.find_first_not_of(' '), line.size()));
}

std::string describe_grid(const KernelReport& report) {
  return to_string(report.global) +
         (report.local ? " in groups of " + to_string(*report.local) : "");
}

Json timing_json(const KernelTiming& timing) {
  return {{"seconds", timing.seconds},
          {"spread_seconds", timing.spread_seconds},
          {"runs", timing.runs},
          {"bytes_per_second", timing.bytes_per_second},
          {"copy_bytes_per_second", timing.copy_bytes_per_second}};
}

void add_changes(Table& table, const KernelReport& report, const KernelReport& earlier) {
  if (report.timing && earlier.timing && earlier.timing->seconds > 0) {
    table.push_back(
        {"change", fmt::format("{:+.1f}% in time, from {}",
                               100 * (report.timing->seconds / earlier.timing->seconds - 1),
                               milliseconds(earlier.timing->seconds))});
  }
  for (const KernelComparison& now : report.comparisons) {
    const auto then =
        std::ranges::find(earlier.comparisons, now.parameter, &KernelComparison::parameter);
    if (then == earlier.comparisons.end()) continue;
    table.push_back({"change", fmt::format("the error of {} from {:.3g} to {:.3g}", now.parameter,
                                           then->error, now.error)});
  }
}

}  // namespace

void print_report(const KernelReport& report, const KernelReport* earlier) {
  const bool ends_line = report.printed.empty() || report.printed.ends_with('\n');
  fmt::print("{}{}", report.printed, ends_line ? "" : "\n");
  for (const std::string& fault : report.faults) fmt::print("fault: {}\n", fault);
  if (!report.timing && !report.signature.empty()) fmt::print("grid: {}\n", describe_grid(report));
  if (!report.timing) return;

  const KernelTiming& timing = *report.timing;
  Table table{
      {"kernel", report.signature},
      {"device", report.device},
      {"grid", describe_grid(report)},
      {"time", fmt::format("{}, the median of {} runs; spread {}", milliseconds(timing.seconds),
                           timing.runs, milliseconds(timing.spread_seconds))},
      {"rate",
       fmt::format("{:.1f} GB/s, {:.0f}% of a copy's {:.1f} GB/s", timing.bytes_per_second / 1e9,
                   100 * share_of_copy(timing), timing.copy_bytes_per_second / 1e9)}};
  for (const KernelComparison& comparison : report.comparisons)
    table.push_back({comparison.matches ? "match" : "mismatch", comparison.description});
  if (earlier != nullptr) add_changes(table, report, *earlier);
  print_table(table);
}

Json to_json(const KernelReport& report) {
  const auto lengths = [](const Shape& shape) { return std::vector(shape.begin(), shape.end()); };
  Json json{{"passed", report.passed()},
            {"device", report.device},
            {"kernel", report.signature},
            {"global", lengths(report.global)},
            {"local", report.local ? Json(lengths(*report.local)) : Json()},
            {"printed", report.printed},
            {"faults", report.faults},
            {"comparisons", Json::array()}};
  for (const auto& [parameter, matches, error, description] : report.comparisons) {
    json["comparisons"].push_back({{"output", parameter},
                                   {"matches", matches},
                                   {"error", error},
                                   {"description", description}});
  }
  if (report.timing) json.update(timing_json(*report.timing));
  return json;
}

void print_ranking(const KernelTuning& tuning) {
  Table table{{"rank", "variant", "time", "spread", "GB/s", "of a copy"}};
  for (const Variant& variant : tuning.variants) {
    if (!variant.timing) continue;
    const KernelTiming& timing = *variant.timing;
    table.push_back({std::to_string(table.size()), to_string(variant), milliseconds(timing.seconds),
                     milliseconds(timing.spread_seconds),
                     fmt::format("{:.1f}", timing.bytes_per_second / 1e9),
                     fmt::format("{:.0f}%", 100 * share_of_copy(timing))});
  }
  if (tuning.best) print_table(table);
  for (const Variant& variant : tuning.variants) {
    if (!variant.timing)
      fmt::print("rejected {}: {}\n", to_string(variant), gist(variant.rejection));
  }
  if (tuning.untried > 0) fmt::print("the budget left {} variants untried\n", tuning.untried);
  fmt::print("\n");
}

Json to_json(const KernelTuning& tuning) {
  Json json{{"variants", Json::array()}, {"untried", tuning.untried}};
  for (const Variant& variant : tuning.variants) {
    Json entry{{"values", variant.values}};
    entry.update(variant.timing ? timing_json(*variant.timing)
                                : Json{{"rejection", variant.rejection}});
    json["variants"].push_back(entry);
  }
  return json;
}

TuneProgress tuning_progress() {
  return [line = std::make_shared<ProgressLine>()](const Progress& progress,
                                                   const Variant& variant) {
    line->show(fmt::format("{}/{} {}: {}", progress.done, progress.total, to_string(variant),
                           variant.timing ? milliseconds(variant.timing->seconds) : "rejected"));
  };
}

}  // namespace ndcl::cli
