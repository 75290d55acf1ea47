#include "ndcl/sandbox/sandbox.hpp"

#include <algorithm>
#include <chrono>
#include <thread>

#include "sandbox/kernel_source.hpp"
#include "sandbox/oclgrind.hpp"
#include "sandbox/worker.hpp"

namespace ndcl {
namespace {

constexpr double simulator_slowdown = 10;
constexpr std::chrono::milliseconds watch_interval{40};

/// Empty while an editor has taken the file away.
std::string present_source(const KernelCall& call) {
  try {
    return detail::expanded_text(call);
  } catch (const Error&) {
    return "";
  }
}

}  // namespace

bool KernelReport::passed() const {
  return faults.empty() && std::ranges::all_of(comparisons, &KernelComparison::matches);
}

Sandbox::Sandbox(SandboxOptions options)
    : options_(std::move(options)),
      worker_(std::make_unique<detail::Worker>(options_.device, options_.timeout_seconds)) {}

Sandbox::Sandbox(Sandbox&&) noexcept = default;
Sandbox& Sandbox::operator=(Sandbox&&) noexcept = default;
Sandbox::~Sandbox() = default;

KernelReport Sandbox::run(const KernelCall& call) {
  return worker_->run({.call = call, .expect = options_.expect, .tolerance = options_.tolerance});
}

KernelReport Sandbox::check(const KernelCall& call) const {
  const detail::KernelSource source(call);
  detail::Worker simulator("oclgrind", simulator_slowdown * options_.timeout_seconds,
                           detail::oclgrind_command(select_device(options_.device)));
  KernelReport report = simulator.run({.call = call, .is_simulated = true});
  const std::vector<std::string> errors = detail::read_oclgrind_log(simulator.log(), source.text());
  report.faults.insert(report.faults.begin(), errors.begin(), errors.end());
  return report;
}

SourceWatcher::SourceWatcher(KernelCall call)
    : call_(std::move(call)), seen_(present_source(call_)) {}

void SourceWatcher::wait() {
  // A change counts once it has lasted, since an editor may write a file in several steps.
  for (std::string last = seen_;;) {
    std::this_thread::sleep_for(watch_interval);
    std::string present = present_source(call_);
    if (present == last && present != seen_ && !present.empty()) {
      seen_ = std::move(present);
      return;
    }
    last = std::move(present);
  }
}

}  // namespace ndcl
