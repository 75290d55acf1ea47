#include "sandbox/profile/sampling.hpp"

#include <fmt/format.h>

#include <numeric>

#include "runtime/runtime.hpp"
#include "sandbox/profile/findings.hpp"
#include "sandbox/simulator/listening.hpp"

namespace ndcl::detail {
namespace {

constexpr std::size_t foreign_line = 100'000'000;
constexpr double instruction_budget = 2e6;
constexpr std::size_t most_sampled_groups = 64;

/// As a GPU's driver would choose it.
Shape usual_group(const Shape& global) {
  Shape group;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    std::size_t length = 256 / group.count();
    while (global[axis] % length != 0) --length;
    group = group.with(axis, length);
  }
  return group;
}

/// Has each group of a short launch take itself for one of the whole grid. Steps by the golden
/// ratio spread any number of them evenly, and reach each group once.
std::string disguise(const Shape& groups) {
  const std::size_t count = groups.count();
  auto step = static_cast<std::size_t>(0.618 * static_cast<double>(count));
  while (std::gcd(step, count) != 1) ++step;
  return fmt::format(R"(#line {line}
#define NDCL_APART __attribute__((const, noinline))
NDCL_APART size_t ndcl_num_groups(uint axis) {{
  return axis == 0 ? {0}UL : axis == 1 ? {1}UL : axis == 2 ? {2}UL : 1;
}}
NDCL_APART size_t ndcl_group_id(uint axis) {{
  const size_t group = (get_group_id(0) * {step}UL + {start}UL) % {count}UL;
  return (axis == 0 ? group : axis == 1 ? group / {0}UL : group / {0}UL / {1}UL) % ndcl_num_groups(axis);
}}
NDCL_APART size_t ndcl_global_size(uint axis) {{ return ndcl_num_groups(axis) * get_local_size(axis); }}
NDCL_APART size_t ndcl_global_id(uint axis) {{
  return ndcl_group_id(axis) * get_local_size(axis) + get_local_id(axis);
}}
#define get_num_groups ndcl_num_groups
#define get_group_id ndcl_group_id
#define get_global_size ndcl_global_size
#define get_global_id ndcl_global_id
#define get_global_linear_id() \
  (get_global_id(0) + get_global_size(0) * (get_global_id(1) + get_global_size(1) * get_global_id(2)))
)",
                     groups[0], groups[1], groups[2], fmt::arg("line", foreign_line),
                     fmt::arg("step", step), fmt::arg("start", count * 3 / 7),
                     fmt::arg("count", count));
}

}  // namespace

std::size_t profiled_launch(const KernelReport& report, std::size_t kernel) {
  std::size_t launch = report.launches[kernel].passes / 2;
  for (std::size_t earlier = 0; earlier < kernel; ++earlier)
    launch += report.launches[earlier].passes;
  return launch;
}

KernelProfile trace_launch(const CLapp& app, const UserKernel& kernel, const BoundLaunch& launch,
                           GuardedRun& arrays) {
  if (launch.global.count() == 0) return {};
  const Shape group = launch.local ? *launch.local : usual_group(launch.global);
  const Shape groups{launch.global[0] / group[0], launch.global[1] / group[1],
                     launch.global[2] / group[2]};
  const auto program = Runtime::of(app)->programs.get(disguise(groups) + kernel.program->source,
                                                      kernel.call.build_options);
  Launcher launcher(app, kernel.instance(app, *program));

  const auto trace = [&](std::size_t count) {
    BoundLaunch sample = launch;
    sample.local = Shape(
        std::span(group.with(2, group[2]).begin(), std::max<std::size_t>(1, launch.global.rank())));
    arrays.run_on({}, 0);
    // An empty launch brings the arrays there, which may take kernels too.
    sample.global = sample.local->with(0, 0);
    arrays.launch(launcher, sample);
    sample.global = sample.local->with(0, count * group[0]);
    TraceRecorder recorder(foreign_line);
    const Listening listening(recorder);
    arrays.launch(launcher, sample);
    return recorder.counts();
  };
  TraceCounts counts = trace(1);
  const auto affordable =
      static_cast<std::size_t>(instruction_budget / std::max(counts.executed, 1.0));
  if (const std::size_t count = std::min({affordable, groups.count(), most_sampled_groups});
      count > 1)
    counts = trace(count);
  if (counts.groups == 0) throw DeviceError("the simulator has finished no work group");
  return profile_from(counts, groups.count(), group.count(), SimulatedLines(kernel.call));
}

}  // namespace ndcl::detail
