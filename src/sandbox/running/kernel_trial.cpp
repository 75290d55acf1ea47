#include "sandbox/running/kernel_trial.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "core/text.hpp"
#include "data/views.hpp"
#include "io/location.hpp"
#include "ndcl/core/error.hpp"
#include "ndcl/process/pipeline.hpp"
#include "process/timing.hpp"
#include "runtime/runtime.hpp"
#include "sandbox/profile/device_limits.hpp"
#include "sandbox/profile/resources.hpp"
#include "sandbox/profile/sampling.hpp"
#include "sandbox/running/guarded_run.hpp"
#include "sandbox/simulator/oclgrind.hpp"
#include "sandbox/simulator/unset_memory.hpp"
#include "system/process.h"

namespace ndcl::detail {
namespace {

using Task = KernelRequest::Task;

constexpr double half_tolerance = 2e-3;

bool names_a_file(const std::string& text) {
  std::error_code absent;
  return !is_identifier(text.substr(0, text.find(' '))) ||
         is_regular_file(parse_location(text).path, absent);
}

std::size_t output_named(const BoundCall& bound, const std::string& name) {
  std::vector<std::string> outputs;
  for (std::size_t i = 0; i < bound.arrays.size(); ++i) {
    if (!bound.arrays[i].is_output) continue;
    if (name.empty() ? i == bound.first_output : bound.arrays[i].name == name) return i;
    outputs.push_back(bound.arrays[i].name);
  }
  throw UsageError(outputs.empty() ? "the kernel has no output to compare"
                                   : fmt::format("there is no output '{}' to compare; {}", name,
                                                 suggest(name, outputs)));
}

/// As the user has it, with the first input's name, and its geometry if that fits.
XData described(const BoundCall& bound, std::size_t index, const NDArray& stored) {
  const BoundArray& output = bound.arrays[index];
  const SharedData& model = bound.arrays.front().initial;
  const bool fits = model && model->array().shape() == output.spec.shape;
  return {output.layout.decoded(Views::of(stored), output.spec.shape),
          fits ? model->geometry() : Geometry{}, model ? model->name() : ""};
}

/// Without what a compiler says of a build that went well.
std::string warnings_in(std::string_view log) {
  std::string warnings;
  for (const std::string_view line : split(log, '\n')) {
    const bool is_remark = line.starts_with("ptxas") ||
                           line.find("bytes stack frame") != std::string_view::npos ||
                           line.find("overriding noinline attribute") != std::string_view::npos;
    if (!is_remark && !trimmed(line).empty()) warnings.append(line).push_back('\n');
  }
  return contains_ignoring_case(warnings, "warning") ? warnings : "";
}

void describe_launches(std::span<const UserKernel> kernels, const BoundCall& bound,
                       KernelReport& report) {
  for (const BoundLaunch& launch : bound.launches) {
    if (launch.kernel == report.launches.size())
      report.launches.push_back(
          {to_string(kernels[launch.kernel].signature), launch.global, launch.local, 0});
    ++report.launches.back().passes;
  }
  for (const UserKernel& kernel : kernels) {
    for (const std::string& note : kernel.notes) {
      if (std::ranges::count(report.notes, note) == 0) report.notes.push_back(note);
    }
    const std::string warnings = warnings_in(kernel.program->log);
    if (report.warnings.find(warnings) == std::string::npos) report.warnings += warnings;
  }
  report.notes.insert(report.notes.end(), bound.notes.begin(), bound.notes.end());
}

/// `simulated` is null unless a simulator has run it too, and `reference` if nothing is expected.
void judge(const BoundArray& array, const XData& output, const XData* simulated,
           const XData* reference, const KernelRequest& request, KernelReport& report) {
  Tolerance tolerance{request.tolerance, request.absolute_tolerance};
  if (!tolerance.relative && array.layout.values == ImageValues::half)
    tolerance.relative = half_tolerance;
  if (reference == nullptr) {
    if (simulated == nullptr) return;
    const KernelComparison both = compare_output(array.name, output, *simulated, tolerance);
    if (!both.matches) report.notes.push_back("beside the simulator's result, " + both.description);
    return;
  }
  KernelComparison& own =
      report.comparisons.emplace_back(compare_output(array.name, output, *reference, tolerance));
  if (own.matches || simulated == nullptr) return;
  own.description +=
      compare_output("", *simulated, *reference, tolerance).matches
          ? ". The simulator's result matches, so suspect what only the device has: its "
            "compiler or options, its precision, or behaviour that OpenCL leaves undefined"
          : ". The simulator's result does not match either";
}

}  // namespace

KernelTrials::KernelTrials(const CLapp& app, Announce announce)
    : app_(app), announce_(std::move(announce)) {}

std::vector<UserKernel> KernelTrials::build(const KernelRequest& request, KernelReport& report) {
  const Programs earlier = std::exchange(programs_, {});
  // NVIDIA's driver says nothing of registers when it finds the code in its cache.
  const std::string novelty =
      request.task != Task::profile
          ? ""
          : fmt::format("\nkernel void ndcl_novelty(global uint* p) {{ *p = {}U; }}\n",
                        std::random_device()());
  const UserKernel::Build build = [&](const std::string& source, const std::string& options) {
    const std::pair key(app_.device().type == DeviceType::simulator        ? for_simulator(source)
                        : source.find("ndcl_novelty") == std::string::npos ? source + novelty
                                                                           : source,
                        options + resource_options(app_.device()));
    if (programs_.contains(key)) return programs_.at(key);
    if (earlier.contains(key)) return programs_[key] = earlier.at(key);
    announce_(Stage::building);
    const double start = ndcl_seconds();
    const auto built = Runtime::of(app_)->programs.build_with_log(key.first, key.second);
    report.build_seconds += ndcl_seconds() - start;
    return programs_[key] = built;
  };
  std::vector<UserKernel> kernels;
  for (KernelCall& call : sequence_of(request.call))
    kernels.emplace_back(app_, std::move(call), build);
  return kernels;
}

KernelReport KernelTrials::run(const KernelRequest& request) {
  KernelReport report;
  report.device = app_.device().name;
  report.notes = app_.warnings();
  const std::vector<UserKernel> kernels = build(request, report);

  announce_(Stage::preparing);
  inputs_.start_call();
  const BoundCall bound = bind_call(kernels, inputs_, {.prefers_pairs = request.prefers_pairs});
  describe_launches(kernels, bound, report);
  if (request.task == Task::run || request.task == Task::try_variant ||
      request.task == Task::profile) {
    run_on_device(request, kernels, bound, report);
    return report;
  }
  GuardedRun guarded(app_, kernels, bound, request, announce_);
  if (request.task == Task::trace) {
    const BoundLaunch& launch = bound.launches.at(request.launch);
    report.launches[launch.kernel].profile =
        trace_launch(app_, kernels[launch.kernel], launch, guarded);
    return report;
  }
  for (NDArray& stored : request.task == Task::simulate ? simulate(guarded, kernels, bound, report)
                                                        : guarded.run_on({}, request.launch))
    report.outputs.push_back({"", "", XData(std::move(stored))});
  return report;
}

void KernelTrials::run_on_device(const KernelRequest& request, std::span<const UserKernel> kernels,
                                 const BoundCall& bound, KernelReport& report) {
  announce_(Stage::examining);
  const References references = references_for(request, bound);
  GuardedRun::Times times;
  try {
    GuardedRun guarded(app_, kernels, bound, request, announce_);
    const std::vector<NDArray> stored = guarded.examine(report);
    announce_(Stage::preparing);
    for (std::size_t i = 0; i < stored.size() && report.faults.empty(); ++i) {
      const BoundArray& array = bound.arrays[i];
      if (!array.is_result && !references.contains(i)) continue;
      XData output = described(bound, i, stored[i]);
      if (is_all_nan(output.array())) report.faults.push_back(array.name + " is NaN throughout");
      const XData simulated = request.arrays.empty()
                                  ? XData()
                                  : described(bound, i, request.arrays.at(i).data->array());
      judge(array, output, request.arrays.empty() ? nullptr : &simulated,
            references.contains(i) ? references.at(i).get() : nullptr, request, report);
      if (request.task != Task::try_variant)
        report.outputs.insert(
            i == bound.first_output ? report.outputs.begin() : report.outputs.end(),
            {array.name, array.location, std::move(output)});
    }
    if (!report.faults.empty() || (request.task == Task::try_variant && !report.passed())) {
      report.outputs.clear();
      if (!report.faults.empty()) report.comparisons.clear();
      return;
    }
    announce_(Stage::timing);
    times = guarded.time();
  } catch (const DeviceError& error) {
    report.faults.push_back(fmt::format("the kernel failed: {}", error.what()));
    return;
  }

  announce_(Stage::preparing);
  report.timing = times.whole;
  for (std::size_t i = 0; i < bound.launches.size(); ++i)
    report.launches[bound.launches[i].kernel].seconds += times.launches[i];
  if (request.task == Task::try_variant) return;
  app_.trim_pool();
  report.timing->copy_bytes_per_second = copy_rate(bytes_moved(bound));
  for (std::size_t k = 0; k < kernels.size() && request.task == Task::profile; ++k) {
    KernelProfile& profile = report.launches[k].profile.emplace();
    profile.seconds = times.launches[profiled_launch(report, k)];
    profile.resources = resources_of(app_, kernels[k]);
  }
  if (request.task == Task::profile) add_device_limits(app_, report);
}

KernelTrials::References KernelTrials::references_for(const KernelRequest& request,
                                                      const BoundCall& bound) {
  References references;
  for (const auto& [name, value] : request.expect)
    references[output_named(bound, name)] = reference_from(value, bound);
  return references;
}

SharedData KernelTrials::reference_from(const KernelValue& value, const BoundCall& bound) {
  if (value.data) return value.data;
  if (names_a_file(value.text)) return inputs_.file(value.text);
  const SharedData& input = bound.arrays.front().initial;
  if (!input) throw UsageError(fmt::format("there is no input to apply '{}' to", value.text));
  std::vector<NamedInput> others;
  std::string key = value.text;
  for (const std::string_view word : words_in(value.text)) {
    const std::string name(word);
    const bool is_named = word.data() != value.text.data() && *(word.data() - 1) == '@';
    const auto index = is_named ? bound.find(name, 1) : std::nullopt;
    const auto later = is_named && !index ? bound.find(name, bound.names.size()) : index;
    if (!later || !bound.arrays[*later].initial ||
        std::ranges::count(others, name, &NamedInput::name) > 0)
      continue;
    const SharedData& other = bound.arrays[*later].initial;
    others.emplace_back(name, other->array());
    key += fmt::format(" {}", fmt::ptr(other.get()));
  }
  return inputs_.derive(input, key, [&] {
    return XData(Pipeline::parse(value.text).run(app_, input->array(), others));
  });
}

double KernelTrials::copy_rate(std::size_t bytes_moved) {
  const std::size_t bytes = std::min(bytes_moved / 2, app_.device().max_allocation_bytes);
  if (bytes > 0 && !copy_rates_.contains(bytes)) {
    NDArray array({bytes}, DType::uint8);
    array.fill(std::uint8_t{1});
    const Timing timing = time_beside_copy(
        app_, array, [] {}, 0.02);
    copy_rates_[bytes] = 2 * static_cast<double>(bytes) / timing.copy_seconds;
  }
  return copy_rates_[bytes];
}

}  // namespace ndcl::detail
