#include "profile.hpp"

#include <fmt/format.h>

#include "ndcl/core/path.hpp"
#include "ndcl/core/text.hpp"
#include "ndcl/io/location.hpp"
#include "table.hpp"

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

}  // namespace

std::vector<Option> Profile::with_options(std::vector<Option> options) {
  options.insert(
      options.end(),
      {{"--profile", Option::flag, "Print the time of each kernel and transfer"},
       {"--trace", Option::optional, "Write those times to this file as a Chrome trace"}});
  return options;
}

Profile::Profile(const Arguments& arguments)
    : prints_(arguments.has("--profile")), trace_path_(arguments.text("--trace")) {
  if (arguments.has("--trace")) check_replaceable(path_of(trace_path_));
}

void Profile::report(const std::vector<CLapp>& apps) {
  std::vector<ProfileEntry> profile;
  std::size_t streams = 0;
  for (const CLapp& app : apps) {
    // Each device gets tracks of its own.
    const std::size_t first_stream = streams;
    for (ProfileEntry& entry : app.take_profile()) {
      streams = std::max(streams, (entry.stream += first_stream) + 1);
      profile.push_back(std::move(entry));
    }
  }
  if (prints_) print_profile(profile);
  if (!trace_path_.empty()) save_chrome_trace(trace_path_, profile);
}

}  // namespace ndcl::cli
