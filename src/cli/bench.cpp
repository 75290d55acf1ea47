#include "cli/command.hpp"
#include "cli/device.hpp"
#include "cli/explain.hpp"
#include "cli/json.hpp"
#include "cli/steps.hpp"
#include "cli/table.hpp"
#include "process/timing.hpp"

namespace ndcl::cli {
namespace {

ExitStatus time_steps(const Arguments& arguments) {
  const Pipeline pipeline = parse_steps(arguments.list("STEP"));
  const auto lengths = arguments.get<std::vector<std::size_t>>("--shape", {}, {.min = 1});
  const ArraySpec spec{Shape(lengths), arguments.get("--dtype", DType::float32)};
  NDArray output(pipeline.output(spec));

  const CLapp app = open_device(arguments, {.profile = true});
  Plan plan = pipeline.plan(app, spec);
  if (wants_explanation(arguments)) return explain(plan, arguments);
  // The device refuses an array that is too large before any time goes into making the data.
  output.upload(app);
  const NDArray input = benchmark_array(spec);
  input.upload(app);

  const std::size_t launches_before = app.counters().launches;
  plan.run(app, input, output);
  const std::size_t launches = app.counters().launches - launches_before;
  const auto [seconds, copy_seconds] =
      time_beside_copy(app, input, [&] { plan.run(app, input, output); });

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
  return {"bench",
          "Time steps on random data against a device copy",
          {steps_option(),
           {"--shape", Option::required, "The array's lengths, as in 128,128,64,64"},
           {"--dtype", Option::optional, "Its type; by default float32"},
           device_option(),
           explain_option(),
           source_option(),
           json_option()},
          time_steps};
}

}  // namespace ndcl::cli
