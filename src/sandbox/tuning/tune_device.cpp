#include <fmt/format.h>

#include "ndcl/process/pipeline.hpp"
#include "runtime/tuning_table.hpp"
#include "sandbox/tuning/search.hpp"
#include "sandbox/worker.hpp"

namespace ndcl {
namespace {

using detail::PlanReport;
using detail::PlanTrialRequest;
using detail::TuningValues;
using detail::VariantValues;

constexpr double timeout_seconds = 60;
/// A smaller gain is as likely to be noise.
constexpr double needed_ratio = 0.97;

std::vector<std::string> common_pipelines() {
  return {"mean size=3",         "mean size=5",          "gaussian sigma=1",
          "gaussian sigma=2",    "mean size=3,3,3,1",    "gaussian sigma=1,1,1,0",
          "median size=3,3,3,1", "reduce op=sum axes=3", "permute order=1,0,2,3"};
}

/// Beyond the device's caches.
std::vector<Shape> common_shapes(const Device& device) {
  const std::size_t frames = device.type == DeviceType::cpu ? 12 : 64;
  return {{128, 128, 64, frames}, {91, 109, 91, frames}};
}

/// Changes one value at a time, and keeps it if it wins twice.
class Descent {
 public:
  Descent(detail::Worker& worker, detail::Search& search, PlanTrialRequest request)
      : worker_(worker),
        search_(search),
        request_(std::move(request)),
        shipped_(worker.run(request_)),
        default_seconds_(shipped_.default_seconds) {}

  /// Returns the names that it has tried every value of.
  std::vector<std::string> run() {
    std::vector<std::string> settled;
    for (const auto& [name, shipped] : shipped_.consulted) {
      std::vector<VariantValues> candidates;
      for (const std::size_t value : detail::tuning_candidates(name)) {
        if (value != shipped) candidates.push_back({{name, std::to_string(value)}});
      }
      const std::vector<Variant> tried =
          search_.rank(candidates, [this](const VariantValues& values) { return time(values); });
      if (!tried.empty() && tried.front().timing) consider(tried.front());
      if (tried.size() == candidates.size()) settled.push_back(name);
    }
    return settled;
  }

  [[nodiscard]] DeviceTuning::Result result() const {
    return {request_.pipeline, request_.values, default_seconds_, seconds_};
  }

 private:
  [[nodiscard]] PlanTrialRequest request_with(const VariantValues& values) const {
    PlanTrialRequest request = request_;
    for (const auto& [name, value] : values) request.values[name] = std::stoul(value);
    return request;
  }

  /// Scaled by the shipped values' time in the same run, which takes out the machine's drift.
  KernelTiming time(const VariantValues& values) {
    const PlanReport report = worker_.run(request_with(values));
    if (!report.mismatch.empty()) throw Error(report.mismatch);
    return {.seconds = report.seconds / report.default_seconds * default_seconds_};
  }

  void consider(const Variant& winner) {
    if (!winner.timing || winner.timing->seconds > needed_ratio * seconds_) return;
    const double confirmed = time(winner.values).seconds;
    if (confirmed > needed_ratio * seconds_) return;
    request_ = request_with(winner.values);
    seconds_ = confirmed;
  }

  detail::Worker& worker_;
  detail::Search& search_;
  PlanTrialRequest request_;
  PlanReport shipped_;
  double default_seconds_;
  double seconds_ = default_seconds_;
};

}  // namespace

DeviceTuning tune_device(const DeviceTuneOptions& options) {
  const Device device = select_device(options.device);
  DeviceTuning tuning{device.name, options.tuning_file.value_or(detail::default_tuning_file())};
  if (tuning.file.empty())
    throw FileError("there is no place for a tuning table; set NDCL_TUNING_FILE");

  std::vector<ArraySpec> inputs;
  for (const Shape& shape : options.shapes.empty() ? common_shapes(device) : options.shapes)
    inputs.push_back({shape, options.dtype});
  const std::vector<std::string> pipelines =
      options.pipelines.empty() ? common_pipelines() : options.pipelines;
  // All that is wrong with the request shows before the time is spent.
  for (const std::string& pipeline : pipelines) {
    for (const ArraySpec& input : inputs) {
      if (Pipeline::parse(pipeline).output(input).shape.count() == 0)
        throw UsageError(fmt::format("'{}' has nothing to do on {}", pipeline, to_string(input)));
    }
  }
  const detail::TuningTable old(tuning.file);
  if (!old.problem().empty())
    tuning.warnings.emplace_back("the tuning table is damaged, and is kept with the ending .old");
  old.save();

  detail::Worker worker({.device = options.device, .timeout_seconds = timeout_seconds});
  detail::Search search(options.budget_seconds, options.progress);
  for (const std::string& pipeline : pipelines) {
    if (search.is_spent()) break;
    Descent descent(worker, search, {pipeline, inputs, {}});
    const std::vector<std::string> settled = descent.run();
    const DeviceTuning::Result& result = tuning.results.emplace_back(descent.result());

    detail::TuningTable table(tuning.file);
    TuningValues& stored = table.values_for(device);
    for (const std::string& name : settled) stored.erase(name);
    for (const auto& [name, value] : result.values) stored[name] = value;
    table.save();
  }
  return tuning;
}

}  // namespace ndcl
