#include <fmt/format.h>
#include <fmt/ranges.h>

#include "command.hpp"
#include "json.hpp"
#include "ndcl/core/path.hpp"
#include "progress.hpp"
#include "steps.hpp"
#include "table.hpp"

namespace ndcl::cli {
namespace {

DeviceTuneOptions options_from(const Arguments& arguments) {
  DeviceTuneOptions options{.device = arguments.text("--device"),
                            .dtype = arguments.get("--dtype", DType::float32),
                            .progress = tuning_progress()};
  options.budget_seconds = arguments.get("--budget", options.budget_seconds, {.min = 0});
  if (arguments.has("STEP")) options.pipelines = {parse_steps(arguments.list("STEP")).text()};
  if (arguments.has("--shape"))
    options.shapes = {Shape(arguments.get<std::vector<std::size_t>>("--shape", {}, {.min = 1}))};
  return options;
}

ExitStatus tune_filters(const Arguments& arguments) {
  const DeviceTuning tuning = tune_device(options_from(arguments));
  for (const std::string& warning : tuning.warnings) fmt::print(stderr, "warning: {}\n", warning);

  Json json{{"device", tuning.device}, {"file", tuning.file}, {"results", Json::array()}};
  Table table{{"steps", "shipped", "tuned", "values"}};
  for (const auto& [pipeline, values, default_seconds, seconds] : tuning.results) {
    json["results"].push_back({{"steps", pipeline},
                               {"default_seconds", default_seconds},
                               {"seconds", seconds},
                               {"values", values}});
    std::vector<std::string> words;
    words.reserve(values.size());
    for (const auto& [name, value] : values)
      words.push_back(fmt::format("{}={}", name.substr(0, name.find('/')), value));
    table.push_back({pipeline, fmt::format("{:.3f} ms", default_seconds * 1e3),
                     fmt::format("{:.3f} ms", seconds * 1e3),
                     words.empty() ? "as shipped" : fmt::format("{}", fmt::join(words, " "))});
  }
  arguments.has("--json") ? print_json(json) : print_table(table);
  fmt::print(stderr, "wrote {} for {}\n", text_of(tuning.file), tuning.device);
  return done;
}

}  // namespace

Command tune_command() {
  return {"tune",
          "Tune ndcl's own filters for a device, and store the winners",
          {{"STEP", Option::any_remaining, "The steps to tune; by default the common filters"},
           {"--shape", Option::optional, "The array to tune on; by default two large 4-D ones"},
           {"--dtype", Option::optional, "Its type; by default float32"},
           {"--budget", Option::optional, "Start no variant after this many seconds"},
           device_option(),
           json_option()},
          tune_filters};
}

}  // namespace ndcl::cli
