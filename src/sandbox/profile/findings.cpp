#include "sandbox/profile/findings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/text.hpp"

namespace ndcl {

std::span<const std::string_view> names_of(KernelFinding::Kind /*unused*/) {
  static constexpr std::array<std::string_view, 7> names{
      "strided access", "bank conflict",    "spill", "too few work items", "redundant loads",
      "divergence",     "contended atomics"};
  return names;
}

namespace detail {
namespace {

using Finding = KernelFinding;

// A rough GPU, in cycles of one compute unit. It only ranks the findings.
constexpr double memory_bytes_per_cycle = 16;
constexpr double instructions_per_cycle = 4;
constexpr double cycles_per_scattered_sector = 2;
constexpr double cycles_per_cache_turn = 2;
constexpr double cycles_per_private_request = 4;
constexpr double cycles_per_collision = 2;
constexpr double items_to_fill_a_unit = 512;
/// Stands for a GPU's units where the device is none.
constexpr double units_of_a_small_gpu = 16;

constexpr double least_cost = 0.3;
constexpr double share_at_limit = 0.75;
/// With less to do for each item, a small grid comes of small data.
constexpr double instructions_of_a_long_item = 200;

class Diagnosis {
 public:
  Diagnosis(const TraceCounts& counts, const SimulatedLines& lines, KernelProfile& profile)
      : counts_(counts),
        lines_(lines),
        profile_(profile),
        sample_(static_cast<double>(counts.groups) / static_cast<double>(profile.groups)),
        least_issued_(counts.executed / static_cast<double>(wavefront_items)),
        base_(std::max({sample_ * profile.work.bytes / memory_bytes_per_cycle,
                        least_issued_ / instructions_per_cycle, 1.0})) {}

  void run() {
    blame(
        Finding::Kind::strided_access,
        [](const LineCounts& line) { return cycles_per_scattered_sector * line.scattered_sectors; },
        [](const LineCounts& line) {
          return fmt::format(
              "neighbouring work items use only {:.0f}% of the memory that they touch; have "
              "neighbours in "
              "get_global_id(0) take neighbouring addresses, or reorder through local memory",
              100 * line.needed_sectors / line.touched_sectors);
        });
    blame(
        Finding::Kind::bank_conflict,
        [](const LineCounts& line) { return line.bank_turns - line.needed_bank_turns; },
        [](const LineCounts& line) {
          return fmt::format(
              "accesses to local memory take {:.3g} times the turns that they need; pad the tile's "
              "rows by one element, or let neighbouring items take neighbouring places",
              line.bank_turns / line.needed_bank_turns);
        });
    blame(
        Finding::Kind::contended_atomics,
        [](const LineCounts& line) { return cycles_per_collision * line.colliding_atomics; },
        [](const LineCounts& /*line*/) {
          return "neighbouring work items wait for each other at one address; combine their values "
                 "first";
        });
    find_spills();
    find_repeats();
    find_divergence();
  }

 private:
  /// Names the line that is dearest by `cycles`. The finding costs `all`, or else their sum.
  template <class Cycles, class Explain>
  void blame(Finding::Kind kind, const Cycles& cycles, const Explain& explain,
             std::optional<double> all = {}) {
    double sum = 0;
    for (const auto& [number, line] : counts_.lines) sum += cycles(line);
    const double cost = all.value_or(sum) / base_;
    if (cost < least_cost || sum <= 0) return;
    const auto worst = std::ranges::max_element(
        counts_.lines, {}, [&](const auto& one) { return cycles(one.second); });
    const std::string place = lines_.has(worst->first) ? " at " + lines_.place(worst->first) : "";
    profile_.findings.push_back(
        {kind, fmt::format("{}{}: {}", name_of(kind), place, explain(worst->second)), cost});
  }

  void find_spills() {
    const auto cycles = [&](const LineCounts& line) {
      double requests = 0;
      for (const auto& [bytes, own] : line.private_requests)
        requests += counts_.private_in_memory.contains(bytes) ? own : 0;
      return cycles_per_private_request * requests;
    };
    blame(Finding::Kind::spill, cycles, [&](const LineCounts& /*line*/) {
      return fmt::format(
          "a private array of {} cannot stay in registers; make it smaller, and index it only by "
          "constants and the counters of unrolled loops",
          format_bytes(*counts_.private_in_memory.rbegin()));
    });
  }

  void find_repeats() {
    const double times = (profile_.loaded_bytes + profile_.stored_bytes) / profile_.work.bytes;
    if (!(times >= 2.5)) return;
    blame(
        Finding::Kind::redundant_access,
        [&](const LineCounts& line) {
          return cycles_per_cache_turn * line.cache_turns * (1 - 1 / times);
        },
        [&](const LineCounts& /*line*/) {
          return fmt::format(
              "each byte of global memory is accessed {:.3g} times; keep what is used again in "
              "registers or local memory",
              times);
        });
  }

  void find_divergence() {
    // Items that a small group lacks are no matter of branches.
    const double lanes = static_cast<double>(std::min(profile_.group_items, wavefront_items));
    const double least = counts_.executed / lanes;
    blame(
        Finding::Kind::divergence, [](const LineCounts& line) { return line.divergent_branches; },
        [&](const LineCounts& /*line*/) {
          return fmt::format(
              "a wavefront's items take different branches, and are idle for {:.0f}% of its "
              "instructions; give neighbouring items the same kind of work",
              100 * (1 - least / counts_.issued));
        },
        (counts_.issued - least) / instructions_per_cycle);
  }

  const TraceCounts& counts_;
  const SimulatedLines& lines_;
  KernelProfile& profile_;
  double sample_;
  double least_issued_;
  double base_;
};

std::optional<double> ratio(double part, double whole) {
  return whole > 0 ? std::optional(part / whole) : std::nullopt;
}

void add_findings_of_grid(KernelProfile& profile, const Device& device) {
  const auto groups = static_cast<double>(profile.groups);
  const auto group = static_cast<double>(profile.group_items);
  const bool is_gpu = device.type == DeviceType::gpu;
  const double units = is_gpu ? static_cast<double>(device.compute_units) : units_of_a_small_gpu;
  const double of_units = std::min(groups * group / (units * items_to_fill_a_unit), groups / units);
  const double of_lanes = std::min(1.0, group / wavefront_items);
  constexpr auto kind = Finding::Kind::few_work_items;
  if (of_units < 0.5 && profile.instructions >= instructions_of_a_long_item) {
    profile.findings.push_back(
        {kind,
         fmt::format("{}: {} in {} groups run {:.0f} instructions each, and {} needs about {:.0f} "
                     "to be busy; give each item less to do",
                     name_of(kind), groups * group, groups, profile.instructions,
                     is_gpu ? "this device" : "even a small GPU", units * items_to_fill_a_unit),
         1 / of_units - 1});
  } else if (of_lanes <= 0.5 && groups > 1) {
    profile.findings.push_back(
        {kind,
         fmt::format("{}: groups of {} leave most of a wavefront idle; make them a multiple of 64",
                     name_of(kind), group),
         1 / of_lanes - 1});
  }
}

/// A GPU's compiler knows better than the simulator's.
void add_findings_of_compiler(KernelProfile& profile) {
  const KernelResources& resources = profile.resources;
  if (!resources.registers && !resources.spilled_bytes) return;
  const auto own = std::ranges::find(profile.findings, Finding::Kind::spill, &Finding::kind);
  const std::size_t spilled = resources.spilled_bytes.value_or(0);
  if (own != profile.findings.end()) {
    if (spilled + resources.private_bytes.value_or(0) == 0) profile.findings.erase(own);
  } else if (spilled > 0) {
    // Each spilled register is stored and loaded at least once.
    const double cost = std::max(least_cost, static_cast<double>(spilled) / 256);
    profile.findings.push_back({Finding::Kind::spill,
                                fmt::format("spill: on {} a work item keeps {} of its values in "
                                            "memory; hold fewer at once, or unroll less",
                                            resources.target, format_bytes(spilled)),
                                cost});
  }
}

std::string main_limit_of(const KernelProfile& profile, const Device& device) {
  const auto [share, limit] = shares_of_limits(profile).front();
  const bool is_short = profile.seconds < 3 * profile.launch_seconds;
  const std::string reached = fmt::format("{:.0f}% of the device's {}", 100 * share, limit);
  if (share >= share_at_limit && !is_short)
    return fmt::format("The main limit is the device's {}, of which the kernel reaches {:.0f}%.",
                       limit, 100 * share);
  if (!profile.findings.empty()) {
    const Finding& worst = profile.findings.front();
    const bool slows_any = worst.kind == Finding::Kind::strided_access ||
                           worst.kind == Finding::Kind::redundant_access ||
                           worst.kind == Finding::Kind::contended_atomics ||
                           profile.groups < device.compute_units;
    return fmt::format("{} {}.",
                       device.type == DeviceType::gpu || slows_any ? "The main limit:"
                                                                   : "The main limit on a GPU:",
                       worst.text.substr(0, worst.text.rfind(';')));
  }
  if (is_short)
    return "The main limit is the launch itself, as an empty kernel takes a third as long or more; "
           "try more data.";
  return fmt::format("The main limit is {}: the accesses show no fault, and the kernel reaches {}.",
                     device.type == DeviceType::gpu
                         ? "latency, of loads or of operations that wait for each other"
                         : "latency, or work items that the compiler has not vectorised",
                     reached);
}

}  // namespace

KernelProfile profile_from(const TraceCounts& counts, std::size_t groups, std::size_t group_items,
                           const SimulatedLines& lines) {
  const double scale = static_cast<double>(groups) / static_cast<double>(counts.groups);
  const auto items = static_cast<double>(counts.groups * group_items);
  KernelProfile profile;
  profile.groups = groups;
  profile.simulated_groups = counts.groups;
  profile.group_items = group_items;
  profile.instructions = counts.executed / items;
  profile.work = {0, scale * counts.work.single_operations, scale * counts.work.double_operations,
                  scale * counts.work.integer_operations, scale * counts.work.functions};
  for (const auto& [key, array] : counts.arrays)
    profile.work.bytes += std::min(static_cast<double>(array.bytes), scale * array.touched_bytes);
  profile.loaded_bytes = scale * counts.loaded_bytes;
  profile.stored_bytes = scale * counts.stored_bytes;
  for (const auto& [number, line] : counts.lines) {
    if (line.global_loads + line.global_stores + line.local_loads + line.local_stores +
            line.divergent_branches ==
        0)
      continue;
    const bool is_known = lines.has(number);
    profile.lines.push_back(
        {is_known ? lines.place(number) : "several", is_known ? lines.text(number) : "",
         line.global_loads / items, line.global_stores / items, line.local_loads / items,
         line.local_stores / items, ratio(line.needed_sectors, line.touched_sectors),
         ratio(line.bank_turns, line.needed_bank_turns),
         ratio(line.divergent_branches, line.branches)});
  }
  Diagnosis(counts, lines, profile).run();
  return profile;
}

void conclude(KernelProfile& profile, const Device& device) {
  if (profile.groups > 0) add_findings_of_grid(profile, device);
  add_findings_of_compiler(profile);
  std::ranges::stable_sort(profile.findings, std::greater(), &Finding::cost);
  profile.main_limit = main_limit_of(profile, device);
}

std::vector<std::pair<double, std::string_view>> shares_of_limits(const KernelProfile& profile) {
  const auto share = [&](double KernelWork::*kind) {
    return ratio(profile.work.*kind, profile.limits.*kind * profile.seconds).value_or(0);
  };
  std::vector<std::pair<double, std::string_view>> shares{
      {share(&KernelWork::bytes), "memory bandwidth"},
      {share(&KernelWork::single_operations), "rate of single-precision arithmetic"},
      {share(&KernelWork::double_operations), "rate of double-precision arithmetic"},
      {share(&KernelWork::integer_operations), "rate of integer arithmetic"},
      {share(&KernelWork::functions), "rate of divisions and functions"}};
  std::ranges::stable_sort(shares, std::greater(), [](const auto& one) { return one.first; });
  return shares;
}

}  // namespace detail
}  // namespace ndcl
