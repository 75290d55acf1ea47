#include <fmt/format.h>
#include "command.hpp"
#include "device.hpp"
#include "explain.hpp"
#include "file_options.hpp"
#include "json.hpp"
#include "messages.hpp"
#include "ndcl/process/benchmark.hpp"
#include "steps.hpp"
#include "table.hpp"

namespace ndcl::cli {
namespace {

ExitStatus time_steps(const Arguments& arguments) {
  const Pipeline pipeline = parse_steps(arguments.list("STEP"));
  const bool has_input = arguments.has("--input");
  if (has_input == arguments.has("--shape") || (has_input && arguments.has("--dtype")))
    throw UsageError("bench takes --shape and perhaps --dtype, or else --input");
  const XData input =
      has_input ? load(arguments.text("--input"), label_options(arguments)) : XData();
  const ArraySpec spec =
      has_input
          ? input.array().spec()
          : ArraySpec{Shape(arguments.get<std::vector<std::size_t>>("--shape", {}, {.min = 1})),
                      arguments.get("--dtype", DType::float32)};
  const std::vector<std::size_t> lengths(spec.shape.begin(), spec.shape.end());
  const PlanOptions options{has_input ? input.geometry()
                                      : relabelled({}, spec.shape, label_options(arguments))};
  print_notes(pipeline.outline(spec, options).notes);
  auto [app, plan] =
      with_needed_precision(arguments.text("--device"), [&](const std::string& selector) {
        const CLapp opened = open_device(selector, {.profile = true});
        return std::pair(opened, pipeline.plan(opened, spec, options));
      });
  if (wants_explanation(arguments)) return explain(plan, arguments);
  const auto [seconds, copy_seconds, launches] =
      has_input ? benchmark(app, plan, input.array()) : benchmark(app, plan);
  if (arguments.has("--json")) {
    print_json({{"device", app.device().name},
                {"shape", lengths},
                {"dtype", name_of(spec.dtype)},
                {"steps", pipeline.text()},
                {"seconds", seconds},
                {"copy_seconds", copy_seconds},
                {"launches", launches}});
    return done;
  }
  print_table(
      {{"device", app.device().name},
       {"array", to_string(spec)},
       {"steps", pipeline.text()},
       {"launches", std::to_string(launches)},
       {"copy", fmt::format("{:.3f} ms", copy_seconds * 1e3)},
       {"time", fmt::format("{:.3f} ms, {:.2f}x copy", seconds * 1e3, seconds / copy_seconds)}});
  return done;
}

}  // namespace

Command bench_command() {
  return {
      "bench", "Time steps on random data against a device copy",
      with_label_options(
          {steps_option(),
           {"--shape", Option::optional, "The array's lengths, as in 128,128,64,64"},
           {"--dtype", Option::optional, "Its type; by default float32"},
           {"--input", Option::optional, "Or a file, for steps whose time depends on the values"},
           device_option(),
           explain_option(),
           source_option(),
           json_option()}),
      time_steps};
}

}  // namespace ndcl::cli
