#include <fmt/format.h>

#include <cerrno>
#include <chrono>
#include <fstream>
#include <optional>

#include "cli/command.hpp"
#include "cli/device.hpp"
#include "cli/explain.hpp"
#include "cli/in_out.hpp"
#include "cli/steps.hpp"
#include "cli/table.hpp"
#include "core/atomic_file.hpp"
#include "core/text.hpp"

namespace ndcl::cli {
namespace {

void print_profile(const std::vector<ProfileEntry>& profile) {
  struct Total {
    std::size_t calls = 0;
    std::size_t bytes = 0;
    double seconds = 0;
  };
  std::vector<std::string> order;
  std::map<std::string, Total> totals;
  for (const ProfileEntry& entry : profile) {
    Total& total = totals[entry.name];
    if (total.calls == 0) order.push_back(entry.name);
    total = {total.calls + 1, total.bytes + entry.bytes, total.seconds + entry.seconds};
  }
  Table table{{"what", "calls", "ms", "moved", "GB/s"}};
  for (const std::string& name : order) {
    const auto [calls, bytes, seconds] = totals[name];
    table.push_back(
        {name, std::to_string(calls), fmt::format("{:.3f}", seconds * 1e3),
         bytes > 0 ? format_bytes(bytes) : "",
         bytes > 0 ? fmt::format("{:.1f}", static_cast<double>(bytes) / seconds / 1e9) : ""});
  }
  print_table(table);
}

/// A line for each column of each report, such as a frame's shift along each axis.
void print_reports(const Plan& plan) {
  for (const auto& [name, array] : plan.reports()) {
    fmt::print("{}:\n", name);
    Table table;
    dispatch(array->dtype(), [&, &values = *array]<class T>(T /*unused*/) {
      std::size_t index = 0;
      for (const T value : values.template read<T>()) {
        if (index++ % values.shape()[0] == 0) table.push_back({std::to_string(table.size())});
        table.back().push_back(fmt::format("{: .3f}", std::real(value) + 0.0));
      }
    });
    print_table(table);
  }
}

XData apply(const Pipeline& pipeline, const CLapp& app, const XData& input) {
  Plan plan = pipeline.plan(app, input.array().spec());
  NDArray result(plan.output());
  plan.run(app, input.array(), result);
  print_reports(plan);
  return {std::move(result), pipeline.geometry(plan.input(), input.geometry()), input.name()};
}

void write_trace(AtomicFile& trace, const std::string& path,
                 const std::vector<ProfileEntry>& profile) {
  std::ofstream file(trace.path());
  write_chrome_trace(file, profile);
  file.close();
  if (!file) refuse_incomplete(path, std::generic_category().message(errno));
  trace.commit();
}

ExitStatus run_steps(const Arguments& arguments) {
  const auto start = std::chrono::steady_clock::now();
  const Pipeline pipeline = parse_steps(arguments);
  InOut files(arguments);
  std::optional<AtomicFile> trace;
  if (arguments.has("--trace")) trace.emplace(arguments.text("--trace"));

  XData data = files.load();
  // Steps that cannot take the array say so before a device is opened.
  static_cast<void>(pipeline.output(data.array().spec()));
  const CLapp app = open_device(arguments, {.profile = arguments.has("--profile") || trace});
  if (wants_explanation(arguments))
    return explain(pipeline.plan(app, data.array().spec()), arguments);
  data = apply(pipeline, app, data);
  // Saving may need room, so the input and the scratch arrays go first.
  app.trim_pool();
  const std::string written = files.save(data);

  const std::vector<ProfileEntry> profile = app.take_profile();
  if (arguments.has("--profile")) print_profile(profile);
  if (trace) write_trace(*trace, arguments.text("--trace"), profile);
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  fmt::print(stderr, "wrote {} in {:.2f} s on {}\n", written, elapsed.count(), app.device().name);
  return done;
}

}  // namespace

Command run_command() {
  return {"run", "Apply steps to an array in a file",
          InOut::around(
              {steps_option(),
               device_option(),
               explain_option(),
               source_option(),
               {"--profile", Option::flag, "Print the time of each kernel and transfer"},
               {"--trace", Option::optional, "Write those times to this file as a Chrome trace"}}),
          run_steps};
}

}  // namespace ndcl::cli
