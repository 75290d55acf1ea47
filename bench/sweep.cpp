// Times a pipeline under every combination of tuning values, to choose the planners' defaults.
//
//   ndcl_sweep SHAPE DTYPE 'STEPS' NAME=V1,V2,... ...
//
// Prints a line for each combination, fastest first, as a multiple of the fastest copy.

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

void sweep(const std::vector<std::string>& words) {
  const ndcl::ArraySpec spec{ndcl::Shape(Sizes::parse(words.at(0), {})),
                             ndcl::ParameterType<ndcl::DType>::parse(words.at(1), {})};
  const auto pipeline = ndcl::Pipeline::parse(words.at(2));
  const std::vector<Variant> variants = combinations(std::span(words).subspan(3));
  const ndcl::CLapp app(ndcl::select_device(), {.profile = true});

  // "I/N" only compiles every Nth variant, so that N processes can fill the cache at once.
  if (const std::string share = ndcl::environment("NDCL_SWEEP_COMPILE"); !share.empty()) {
    const std::size_t stride = std::stoul(share.substr(share.find('/') + 1));
    for (std::size_t i = std::stoul(share); i < variants.size(); i += stride) {
      try {
        plan_with(app, variants[i], pipeline, spec);
      } catch (const ndcl::Error&) {
        // The timing run reports it.
      }
    }
    return;
  }

  const ndcl::NDArray input = ndcl::benchmark_array(spec);
  ndcl::NDArray output(pipeline.output(spec));
  // The best of several rounds, since other work on the machine comes and goes.
  double copy = std::numeric_limits<double>::infinity();
  std::vector<std::pair<double, std::string>> rows(variants.size(), {copy, ""});
  for (int round = 0; round < (ndcl::is_cpu(app) ? 3 : 1); ++round) {
    copy = std::min(copy, ndcl::fastest_copy_seconds(app, input));
    for (std::size_t i = 0; i < variants.size(); ++i) {
      try {
        ndcl::Plan plan = plan_with(app, variants[i], pipeline, spec);
        const double seconds = ndcl::median_seconds(app, [&] { plan.run(app, input, output); });
        rows[i] = {std::min(rows[i].first, seconds),
                   fmt::format("passes={}{}", plan.passes().size(), label(variants[i]))};
      } catch (const ndcl::Error& error) {
        rows[i].second = fmt::format("{}: {:.200}", label(variants[i]), error.what());
      }
    }
  }
  std::ranges::sort(rows);
  fmt::print("# {} '{}' on {}: copy {:.3f} ms\n", to_string(spec), words[2], app.device().name,
             copy * 1e3);
  for (const auto& [seconds, text] : rows)
    fmt::print("{:.3f}x {:.3f} ms {}\n", seconds / copy, seconds * 1e3, text);
}

}  // namespace

int main(int count, char** arguments) try {
  sweep({arguments + 1, arguments + count});
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\nusage: ndcl_sweep SHAPE DTYPE 'STEPS' NAME=V1,V2,... ...\n",
             error.what());
  return 1;
}
