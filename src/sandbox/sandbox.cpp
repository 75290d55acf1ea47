#include "ndcl/sandbox/sandbox.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <thread>

#include "sandbox/code/kernel_source.hpp"
#include "sandbox/profile/findings.hpp"
#include "sandbox/profile/sampling.hpp"
#include "sandbox/simulator/listening.hpp"
#include "sandbox/worker.hpp"

namespace ndcl {
namespace {

using detail::KernelRequest;

constexpr std::string_view tracer_advice =
    "needs an ndcl for Linux that was built with Oclgrind's headers, as in liboclgrind-dev";
constexpr double simulator_slowdown = 10;
constexpr std::chrono::milliseconds watch_interval{40};

/// Empty while an editor has taken a file away.
std::vector<std::string> present_sources(const KernelCall& call) {
  std::vector<std::string> sources;
  try {
    for (const KernelCall& own : detail::sequence_of(call))
      sources.push_back(detail::expanded_text(own));
  } catch (const Error&) {
    sources.clear();
  }
  return sources;
}

KernelRequest request_for(const KernelCall& call, const SandboxOptions& options,
                          KernelRequest::Task task) {
  return {call, task, options.expect, options.tolerance, options.absolute_tolerance};
}

std::vector<KernelValue> arrays_of(KernelReport report) {
  std::vector<KernelValue> arrays;
  arrays.reserve(report.outputs.size());
  for (KernelOutput& output : report.outputs) arrays.emplace_back(std::move(output.data));
  return arrays;
}

/// What Oclgrind made of a request. `failure` says what it could not do, which is no fault of the
/// kernel's.
struct Simulation {
  Simulation(SandboxOptions options, const KernelRequest& request,
             const std::vector<std::string>& words) {
    const Device device = select_device(options.device);
    options.device = "oclgrind";
    options.timeout_seconds *= simulator_slowdown;
    detail::Worker simulator(options, detail::oclgrind_command(device, words));
    try {
      report = simulator.run(request);
    } catch (const BuildError& error) {
      failure = error.what();
    } catch (const DeviceError&) {
      if (!detail::simulator_failure(simulator.log())) throw;
    }
    const std::string log = simulator.log();
    const bool has_crashed =
        !report.faults.empty() && report.faults.front().find("crashed") != std::string::npos;
    // Of a kernel that does not run, it says so once, as it looks at all of the file's.
    const std::size_t last_creation = log.rfind("When creating kernel");
    const bool has_run = !report.launches.empty();
    if (auto own = detail::simulator_failure(std::string_view(log).substr(
            has_run && last_creation != std::string::npos ? last_creation : 0)))
      failure = std::move(own);
    errors = detail::read_oclgrind_log(log, request.call);
    if (has_crashed && errors.empty()) failure = report.faults.front();
  }

  void check_done() const {
    if (failure) throw DeviceError("Oclgrind cannot simulate this kernel: " + *failure);
  }

  KernelReport report;
  std::vector<std::string> errors;
  std::optional<std::string> failure;
};

KernelProfile traced(const SandboxOptions& options, const KernelRequest& request,
                     std::size_t kernel) {
  const std::string tracer = detail::tracer_file().value();
  Simulation simulation(options, request, {"--plugins", tracer});
  // It lacks some instructions that its own optimiser makes.
  if (simulation.failure)
    simulation = {options, request, {"--plugins", tracer, "--build-options", "-cl-opt-disable"}};
  simulation.check_done();
  if (!simulation.report.faults.empty())
    throw DeviceError("under Oclgrind, " + simulation.report.faults.front());
  return simulation.report.launches.at(kernel).profile.value();
}

}  // namespace

bool differ(const KernelTiming& a, const KernelTiming& b) {
  return std::abs(a.seconds - b.seconds) >
         std::max(a.spread_seconds + b.spread_seconds, 0.02 * a.seconds);
}

bool KernelReport::passed() const {
  return faults.empty() && std::ranges::all_of(comparisons, &KernelComparison::matches);
}

Sandbox::Sandbox(SandboxOptions options)
    : options_(std::move(options)), worker_(std::make_unique<detail::Worker>(options_)) {}

Sandbox::Sandbox(Sandbox&&) noexcept = default;
Sandbox& Sandbox::operator=(Sandbox&&) noexcept = default;
Sandbox::~Sandbox() = default;

KernelReport Sandbox::run(const KernelCall& call) {
  return worker_->run(request_for(call, options_, KernelRequest::Task::run));
}

KernelReport Sandbox::check(const KernelCall& call) const {
  KernelRequest request = request_for(call, options_, KernelRequest::Task::simulate);
  // An access that this compiler would optimise away may be kept by the device's.
  std::vector<std::string> words{"--data-races", "--build-options", "-cl-opt-disable"};
  const std::optional<std::string> tracer = detail::tracer_file();
  if (tracer) words.insert(words.end(), {"--plugins", *tracer});
  Simulation simulation(options_, request, words);
  request.task = KernelRequest::Task::run;
  // If the device cannot build it either, that is the error to tell.
  if (simulation.failure) worker_->run(request);
  simulation.check_done();

  KernelReport& simulated = simulation.report;
  simulated.faults.insert(simulated.faults.begin(), simulation.errors.begin(),
                          simulation.errors.end());
  if (!simulated.faults.empty()) {
    simulated.outputs.clear();
    return std::move(simulated);
  }
  request.arrays = arrays_of(std::move(simulated));
  KernelReport report = worker_->run(request);
  if (!tracer) report.notes.push_back(fmt::format("to look for unset memory {}", tracer_advice));
  return report;
}

KernelReport Sandbox::profile(const KernelCall& call, const std::string& target) {
  if (!detail::tracer_file()) throw DeviceError(fmt::format("a profile {}", tracer_advice));
  KernelReport report = worker_->run(request_for(call, options_, KernelRequest::Task::profile));
  if (!report.timing) return report;
  const Device device = select_device(options_.device);
  const std::vector<KernelCall> calls = detail::sequence_of(call);
  for (std::size_t kernel = 0; kernel < calls.size(); ++kernel) {
    KernelRequest request{.call = call,
                          .task = KernelRequest::Task::stop_early,
                          .launch = detail::profiled_launch(report, kernel)};
    if (request.launch > 0) request.arrays = arrays_of(worker_->run(request));
    request.task = KernelRequest::Task::trace;
    KernelProfile& profile = report.launches[kernel].profile.value();
    const KernelProfile measured = std::exchange(profile, traced(options_, request, kernel));
    std::tie(profile.seconds, profile.limits, profile.launch_seconds, profile.resources) =
        std::tie(measured.seconds, measured.limits, measured.launch_seconds, measured.resources);
    for (KernelResources& offline :
         target.empty() ? std::vector<KernelResources>() : compile_offline(calls[kernel], target)) {
      if (offline.kernel == measured.resources.kernel) profile.resources = std::move(offline);
    }
    detail::conclude(profile, device);
  }
  return report;
}

SourceWatcher::SourceWatcher(KernelCall call)
    : call_(std::move(call)), seen_(present_sources(call_)) {}

void SourceWatcher::wait() {
  // A change counts once it has lasted, since an editor may write a file in several steps.
  for (std::vector<std::string> last = seen_;;) {
    std::this_thread::sleep_for(watch_interval);
    std::vector<std::string> present = present_sources(call_);
    if (present == last && present != seen_ && !present.empty()) {
      seen_ = std::move(present);
      return;
    }
    last = std::move(present);
  }
}

KernelCall SourceWatcher::snapshot() const {
  KernelCall call = call_;
  for (std::size_t i = 0; i < seen_.size(); ++i) {
    KernelCall& own = i == 0 ? call : call.then[i - 1];
    own.source = seen_[i];
    own.more_files.clear();
  }
  return call;
}

}  // namespace ndcl
