#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <exception>
#include <random>

#include "sandbox/inputs.hpp"
#include "sandbox/search.hpp"
#include "sandbox/worker.hpp"

namespace ndcl {
namespace {

using detail::KernelSource;
using detail::VariantValues;

constexpr std::size_t max_combinations = 100'000;

std::vector<VariantValues> combinations_of(const KernelTuneOptions& tuning) {
  std::vector<VariantValues> combinations(1);
  for (const auto& [name, values] : tuning.choices) {
    if (values.empty()) throw UsageError(fmt::format("there are no values to try for {}", name));
    if (combinations.size() * values.size() > max_combinations)
      throw UsageError(fmt::format("there are over {} combinations to try", max_combinations));
    std::vector<VariantValues> longer;
    for (const VariantValues& earlier : combinations) {
      for (const std::string& value : values) longer.emplace_back(earlier)[name] = value;
    }
    combinations = std::move(longer);
  }
  return combinations;
}

KernelCall with_values(KernelCall call, const VariantValues& values) {
  for (const auto& [name, value] : values) {
    if (name == "local" || name == "global") {
      (name == "local" ? call.local : call.global) = value;
    } else if (call.arguments.contains(name)) {
      call.arguments[name] = value;
    } else {
      call.defines[name] = value;
    }
  }
  return call;
}

/// A misspelt name would time the same kernel again and again.
void check_used(const KernelCall& call, const KernelSource& source, const std::string& name) {
  if (name == "local" || name == "global" || call.arguments.contains(name)) return;
  std::string texts = call.global + " " + call.local;
  for (const auto& [other, value] : call.arguments) texts += " " + value.text;
  for (const auto& [other, value] : call.defines) texts += " " + value;
  if (!source.mentions(name) && std::ranges::count(detail::words_in(texts), name) == 0)
    throw UsageError(fmt::format("nothing uses {}, so there is no point in tuning it", name));
}

bool is_allowed(const KernelCall& call, const KernelSource& source,
                const std::vector<std::string>& constraints, detail::Inputs& inputs) {
  // The signature is not known yet, but an argument that names a file or a generator is an array.
  std::vector<std::string> open;
  detail::Scope scope(call, source, [&](const std::string& name) -> std::optional<Shape> {
    const auto given = call.arguments.find(name);
    if (given == call.arguments.end() || std::ranges::count(open, name) > 0) return std::nullopt;
    open.push_back(name);
    const auto shape = inputs.shape_of(given->second, {call, name, scope}, scope);
    open.pop_back();
    return shape;
  });
  return std::ranges::all_of(constraints, [&](const std::string& constraint) {
    return scope.number("where", constraint).value != 0;
  });
}

std::vector<VariantValues> candidates_for(const KernelCall& call, const KernelTuneOptions& tuning) {
  std::vector<VariantValues> candidates = combinations_of(tuning);
  const KernelCall first = with_values(call, candidates.front());
  const KernelSource source(first);
  for (const auto& [name, values] : tuning.choices) check_used(first, source, name);

  detail::Inputs inputs;
  std::erase_if(candidates, [&](const VariantValues& values) {
    return !is_allowed(with_values(call, values), source, tuning.constraints, inputs);
  });
  if (candidates.empty()) throw UsageError("no combination meets the constraints");
  // A search that is cut short has then seen some of every region.
  std::shuffle(candidates.begin() + 1, candidates.end(), std::mt19937());
  return candidates;
}

}  // namespace

KernelTuning tune_kernel(const KernelCall& call, const KernelTuneOptions& tuning,
                         const SandboxOptions& options) {
  const std::vector<VariantValues> candidates = candidates_for(call, tuning);
  detail::Worker worker(options.device, options.timeout_seconds);
  detail::KernelRequest request{
      .call = call, .expect = options.expect, .tolerance = options.tolerance};

  // For each output of which nothing was expected, the variant that gave its reference.
  std::map<std::string, std::string> models;
  const auto trial = [&](const VariantValues& values) {
    request.call = with_values(call, values);
    KernelReport report = worker.run(request);
    if (!report.faults.empty()) throw Error(report.faults.front());
    for (const KernelComparison& comparison : report.comparisons) {
      if (comparison.matches) continue;
      const auto model = models.find(comparison.parameter);
      if (model == models.end()) throw Error(comparison.description);
      throw Error(fmt::format("beside {}, {}", model->second, comparison.description));
    }
    for (KernelOutput& output : report.outputs) {
      if (std::ranges::count(report.comparisons, output.parameter, &KernelComparison::parameter) >
          0)
        continue;
      request.expect[output.parameter] = std::move(output.data);
      models[output.parameter] = detail::describe_variant(values);
    }
    request.wants_outputs = false;
    return report.timing.value();
  };

  KernelTuning result{
      detail::Search(tuning.budget_seconds, tuning.progress).rank(candidates, trial)};
  result.untried = candidates.size() - result.variants.size();
  if (result.variants.front().timing)
    result.best = with_values(call, result.variants.front().values);
  return result;
}

}  // namespace ndcl
