// Times a pipeline under every combination of tuning values, to choose the planners' defaults.
//
//   ndcl_sweep SHAPE DTYPE 'STEPS;STEPS;...' NAME=V1,V2,... ...
//
// Prints each pipeline's best combinations, and their launches, as multiples of the fastest copy.

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "core/text.hpp"
#include "ndcl/core/error.hpp"
#include "ndcl/core/parameters.hpp"
#include "ndcl/process/pipeline.hpp"
#include "process/machine.hpp"
#include "process/timing.hpp"
#include "runtime/runtime.hpp"
#include "system/machine.hpp"

namespace {

using Variant = std::vector<std::pair<std::string, std::size_t>>;
using Sizes = ndcl::ParameterType<std::vector<std::size_t>>;

std::vector<Variant> combinations(std::span<const std::string> settings) {
  std::vector<Variant> variants(1);
  for (const std::string& setting : settings) {
    const std::size_t equals = setting.find('=');
    std::vector<Variant> longer;
    for (const Variant& variant : variants) {
      for (const std::size_t value : Sizes::parse(setting.substr(equals + 1), {})) {
        longer.emplace_back(variant).emplace_back(setting.substr(0, equals), value);
      }
    }
    variants = std::move(longer);
  }
  return variants;
}

ndcl::Plan plan_with(const ndcl::CLapp& app, const Variant& variant, const ndcl::Pipeline& pipeline,
                     const ndcl::ArraySpec& spec) {
  for (const auto& [name, value] : variant) ndcl::detail::Runtime::of(app)->tuning.set(name, value);
  return pipeline.plan(app, spec);
}

std::string label(const Variant& variant) {
  std::string text;
  for (const auto& [name, value] : variant)
    text += fmt::format(" {}={}", name.substr(name.rfind('.') + 1), value);
  return text;
}

/// `share` is "I/N", for every Nth variant from the Ith.
void compile(const ndcl::CLapp& app, const std::vector<Variant>& variants,
             const ndcl::Pipeline& pipeline, const ndcl::ArraySpec& spec,
             const std::string& share) {
  const std::size_t stride = std::stoul(share.substr(share.find('/') + 1));
  for (std::size_t i = std::stoul(share); i < variants.size(); i += stride) {
    try {
      plan_with(app, variants[i], pipeline, spec);
    } catch (const ndcl::Error&) {
      continue;  // The timing run reports it.
    }
  }
}

void print_times(const ndcl::CLapp& app, const std::vector<Variant>& variants,
                 const ndcl::Pipeline& pipeline, const ndcl::NDArray& input) {
  constexpr std::size_t shown = 6;
  ndcl::NDArray output(pipeline.output(input.spec()));
  std::vector<std::pair<double, std::string>> rows;
  for (const Variant& variant : variants) {
    auto& [ratio, text] =
        rows.emplace_back(std::numeric_limits<double>::infinity(), label(variant));
    try {
      ndcl::Plan plan = plan_with(app, variant, pipeline, input.spec());
      const auto run = [&] { plan.run(app, input, output); };
      const auto [seconds, copy] = ndcl::time_beside_copy(app, input, run);
      ratio = seconds / copy;
      text += fmt::format(", {:.3f} ms", seconds * 1e3);
      run();
      for (const auto& launch : app.take_profile())
        text += fmt::format(" [{:.2f}]", launch.seconds / copy);
    } catch (const ndcl::Error& error) {
      text += fmt::format(": {:.200}", error.what());
    }
  }
  std::ranges::sort(rows);
  rows.resize(std::min(rows.size(), shown));
  for (const auto& [ratio, text] : rows) fmt::print("{:.3f}x{}\n", ratio, text);
}

void sweep(const std::vector<std::string>& words) {
  const ndcl::ArraySpec spec{ndcl::Shape(Sizes::parse(words.at(0), {})),
                             ndcl::ParameterType<ndcl::DType>::parse(words.at(1), {})};
  const std::vector<std::string_view> pipelines = ndcl::split(words.at(2), ';');
  const std::vector<Variant> variants = combinations(std::span(words).subspan(3));
  const ndcl::CLapp app(ndcl::select_device(), {.profile = true});

  // With this set, several processes can fill the cache at once.
  if (const std::string share = ndcl::system::environment("NDCL_SWEEP_COMPILE"); !share.empty()) {
    for (const std::string_view steps : pipelines)
      compile(app, variants, ndcl::Pipeline::parse(steps), spec, share);
    return;
  }

  const ndcl::NDArray input = ndcl::benchmark_array(spec);
  fmt::print("# {} on {}\n", to_string(spec), app.device().name);
  for (const std::string_view steps : pipelines) {
    fmt::print("{}\n", steps);
    print_times(app, variants, ndcl::Pipeline::parse(steps), input);
  }
}

}  // namespace

int main(int count, char** arguments) try {
  sweep({arguments + 1, arguments + count});
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\nusage: ndcl_sweep SHAPE DTYPE 'STEPS;...' NAME=V1,V2,... ...\n",
             error.what());
  return 1;
}
