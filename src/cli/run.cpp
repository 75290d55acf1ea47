#include <fmt/format.h>

#include <chrono>
#include <fstream>
#include <optional>

#include "cli/command.hpp"
#include "cli/table.hpp"
#include "core/atomic_file.hpp"
#include "core/text.hpp"
#include "io/location.hpp"
#include "ndcl/io/files.hpp"
#include "ndcl/ops/registry.hpp"

namespace ndcl::cli {
namespace {

/// Writing back to the input's file replaces that variable and keeps the others.
std::string output_location(const Arguments& arguments, const XData& input) {
  const Location out = parse_location(arguments.text("OUT"));
  std::error_code absent;
  if (!out.name.empty() ||
      !equivalent(parse_location(arguments.text("IN")).path, out.path, absent)) {
    return arguments.text("OUT");
  }
  check_writable({out.path, input.name()});
  return out.path.string() + ":" + input.name();
}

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

void write_trace(AtomicFile& trace, const std::string& path,
                 const std::vector<ProfileEntry>& profile) {
  std::ofstream file(trace.path());
  write_chrome_trace(file, profile);
  file.close();
  if (!file) refuse_write(path, "it could not be written in full; check the space on the disk");
  trace.commit();
}

ExitStatus run_steps(const Arguments& arguments) {
  const auto start = std::chrono::steady_clock::now();
  const Pipeline pipeline = Registry::builtin().parse(arguments.list("STEP"));
  const SaveOptions options{.mat_version = arguments.get("--mat-version", MatVersion::automatic)};
  check_writable(parse_location(arguments.text("OUT")));
  std::optional<AtomicFile> trace;
  if (arguments.has("--trace")) trace.emplace(arguments.text("--trace"));

  XData data = load(arguments.text("IN"));
  const std::string destination = output_location(arguments, data);
  const CLapp app(select_device(arguments.text("--device")),
                  {.profile = arguments.has("--profile") || trace});
  data = pipeline.run(app, data);
  // Saving may need room, so the input and the scratch arrays go first.
  app.trim_pool();
  save(destination, data, options);

  const std::vector<ProfileEntry> profile = app.take_profile();
  if (arguments.has("--profile")) print_profile(profile);
  if (trace) write_trace(*trace, arguments.text("--trace"), profile);
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  fmt::print(stderr, "wrote {} ({}) in {:.2f} s on {}\n", destination,
             to_string(data.array().spec()), elapsed.count(), app.device().name);
  return done;
}

}  // namespace

Command run_command() {
  return {"run",
          "Apply steps to an array in a file",
          {{"IN", Option::required, "The input, PATH or PATH:NAME"},
           {"OUT", Option::required, "The output; PATH:NAME keeps the file's other variables"},
           steps_option(),
           device_option(),
           {"--mat-version", Option::optional, "5 or 7.3; by default 5, and 7.3 from 2 GiB"},
           {"--profile", Option::flag, "Print the time of each kernel and transfer"},
           {"--trace", Option::optional, "Write those times to this file as a Chrome trace"}},
          run_steps};
}

}  // namespace ndcl::cli
