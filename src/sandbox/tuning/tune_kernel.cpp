#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <list>
#include <thread>

#include <set>
#include "sandbox/tuning/guided_search.hpp"
#include "sandbox/tuning/tuning_log.hpp"
#include "sandbox/tuning/turns.hpp"
#include "sandbox/worker.hpp"
#include "system/machine.hpp"

namespace ndcl {
namespace {

using detail::KernelRequest;
using detail::VariantValues;

constexpr std::size_t most_jobs = 12;
constexpr double hopeless_ratio = 1.5;
/// A sandbox has its compiler, and each array with its guarded copy, its result and its reference.
constexpr double bytes_of_a_sandbox = 0.5e9;
constexpr double copies_of_an_array = 5;

class Tuner {
 public:
  Tuner(const KernelCall& call, const KernelTuneOptions& tuning, const SandboxOptions& options)
      : call_(call),
        tuning_(tuning),
        options_(options),
        device_(select_device(options.device)),
        space_(detail::space_of(call, tuning)),
        log_(tuning.log, call, options),
        search_(space_, tuning.seed),
        turns_(device_.type == DeviceType::cpu),
        request_{call, KernelRequest::Task::run, options.expect, options.tolerance,
                 options.absolute_tolerance} {
    options_.is_interrupted = [this] { return is_stopped_.load(); };
  }
  Tuner(const Tuner&) = delete;
  Tuner& operator=(const Tuner&) = delete;
  ~Tuner() { is_stopped_ = true; }

  KernelTuning run(const std::function<bool()>& is_interrupted) {
    resume();
    benches_.emplace_back(options_);
    for (bool is_busy = true; is_busy;) {
      if (is_interrupted && is_interrupted()) is_stopped_ = true;
      is_busy = false;
      for (Bench& bench : benches_) {
        if (bench.trial.valid() &&
            bench.trial.wait_for(std::chrono::milliseconds(1)) == std::future_status::ready)
          collect(bench);
        if (!bench.trial.valid()) begin(bench);
        is_busy = is_busy || bench.trial.valid();
      }
    }
    KernelTuning result{detail::ranked(std::move(variants_))};
    result.untried = space_.size - result.variants.size();
    if (!result.variants.empty() && result.variants.front().timing)
      result.best = detail::with_values(call_, result.variants.front().values);
    return result;
  }

 private:
  struct Bench {
    explicit Bench(const SandboxOptions& options) : worker(options) {}

    detail::Worker worker;
    std::size_t variant = 0;
    std::future<KernelReport> trial;
  };

  void resume() {
    for (std::size_t i = 0; i < space_.size && !log_.earlier().empty(); ++i) {
      const auto found = log_.earlier().find(space_.at(i));
      if (found == log_.earlier().end()) continue;
      add(i, found->second);
      if (found->second.timing && !sound_earlier_) sound_earlier_ = i;
    }
  }

  void add(std::size_t index, const Variant& variant) {
    search_.record(index, variant.timing ? variant.timing->seconds : HUGE_VAL);
    if (variant.timing)
      request_.hopeless_seconds =
          std::min(request_.hopeless_seconds, hopeless_ratio * variant.timing->seconds);
    variants_.push_back(variant);
  }

  void begin(Bench& bench) {
    const bool is_late = !variants_.empty() && ndcl_seconds() - start_ > tuning_.budget_seconds;
    if (is_stopped_ || is_late ||
        variants_.size() + under_way_ >= std::min(tuning_.trials, space_.size))
      return;
    // The references of an earlier run are made again.
    bench.variant = sound_earlier_ ? *sound_earlier_ : search_.next().value();
    ++under_way_;
    KernelRequest request = request_;
    request.call = detail::with_values(call_, space_.at(bench.variant));
    bench.trial = std::async(std::launch::async, [this, &bench, request = std::move(request)] {
      detail::Turns::Claim claim(turns_);
      bench.worker.on_stage = [&](detail::Stage stage) { claim.enter(stage); };
      return bench.worker.run(request);
    });
  }

  void collect(Bench& bench) {
    --under_way_;
    Variant variant{space_.at(bench.variant)};
    try {
      KernelReport report = bench.trial.get();
      variant.rejection = rejection_in(report);
      if (variant.rejection.empty()) variant.timing = report.timing;
      if (variant.timing && request_.task == KernelRequest::Task::run)
        take_as_model(variant, std::move(report));
    } catch (const detail::Interrupted&) {
      return;
    } catch (const FileError&) {
      // No variant is the cause of it.
      throw;
    } catch (const Error& error) {
      variant.rejection = error.what();
    }
    if (std::exchange(sound_earlier_, std::nullopt)) return;
    if (variant.timing) variant.timing->copy_bytes_per_second = copy_rate_;
    log_.add(variant);
    add(bench.variant, variant);
    if (tuning_.progress)
      tuning_.progress({variants_.size(), std::min(tuning_.trials, space_.size)}, variant);
  }

  [[nodiscard]] std::string rejection_in(const KernelReport& report) const {
    if (!report.faults.empty()) return report.faults.front();
    const auto wrong = std::ranges::find(report.comparisons, false, &KernelComparison::matches);
    if (wrong == report.comparisons.end()) return "";
    return (modelled_.contains(wrong->parameter) ? fmt::format("beside {}, ", model_) : "") +
           wrong->description;
  }

  /// With references for all results, the other variants need fewer launches, and can go side by
  /// side.
  void take_as_model(const Variant& variant, KernelReport report) {
    model_ = to_string(variant);
    request_.task = KernelRequest::Task::try_variant;
    request_.prefers_pairs = std::ranges::none_of(report.outputs, [](const KernelOutput& output) {
      return is_complex(output.data.array().dtype());
    });
    for (KernelOutput& output : report.outputs) {
      if (std::ranges::count(report.comparisons, output.parameter, &KernelComparison::parameter) >
          0)
        continue;
      modelled_.insert(output.parameter);
      request_.expect[output.parameter] = std::move(output.data);
    }
    const KernelTiming& timing = report.timing.value();
    copy_rate_ = timing.copy_bytes_per_second;
    const double bytes =
        bytes_of_a_sandbox + copies_of_an_array * timing.bytes_per_second * timing.seconds;
    const auto room =
        static_cast<double>(std::min(system::available_memory(), device_.memory_bytes));
    const std::size_t usual = std::min({most_jobs, std::size_t{std::thread::hardware_concurrency()},
                                        static_cast<std::size_t>(room / bytes)});
    while (benches_.size() < std::min(tuning_.jobs > 0 ? tuning_.jobs : usual, space_.size - 1))
      benches_.emplace_back(options_);
  }

  const KernelCall& call_;
  const KernelTuneOptions& tuning_;
  SandboxOptions options_;
  Device device_;
  detail::VariantSpace space_;
  detail::TuningLog log_;
  detail::GuidedSearch search_;
  detail::Turns turns_;
  KernelRequest request_;
  double start_ = ndcl_seconds();
  std::vector<Variant> variants_;
  std::size_t under_way_ = 0;
  std::optional<std::size_t> sound_earlier_;
  /// The variant that gave the references, and the outputs that it gave them for.
  std::string model_;
  std::set<std::string> modelled_;
  double copy_rate_ = 0;
  std::atomic<bool> is_stopped_ = false;
  /// They come last, so that their threads end first.
  std::list<Bench> benches_;
};

}  // namespace

KernelTuning tune_kernel(const KernelCall& call, const KernelTuneOptions& tuning,
                         const SandboxOptions& options) {
  return Tuner(call, tuning, options).run(options.is_interrupted);
}

}  // namespace ndcl
