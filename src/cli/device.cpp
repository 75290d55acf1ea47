#include "device.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "messages.hpp"
#include "mpi.hpp"
#include "ndcl/core/text.hpp"
#include "progress.hpp"

namespace ndcl::cli {
namespace {

CLapp open(const Device& device, AppOptions options) {
  options.on_compile = ProgressLine::note_compiling;
  CLapp app(device, options);
  for (const std::string& warning : app.warnings())
    fmt::print(stderr, "warning: {}\n", in_command_terms(warning));
  return app;
}

std::size_t memory_of(const Arguments& arguments) {
  try {
    return arguments.has("--memory") ? parse_bytes(arguments.text("--memory")) : 0;
  } catch (const UsageError& error) {
    throw UsageError(std::string("--memory: ") + error.what());
  }
}

}  // namespace

CLapp open_device(const std::string& selector, const AppOptions& options) {
  return open(select_device(selector), options);
}

std::vector<Option> with_sharing_options(std::vector<Option> options) {
  Option device = device_option();
  device.help += ". A list such as 0,1, or all, shares the work";
  options.insert(options.end(),
                 {device,
                  {"--memory", Option::optional,
                   "The most memory for arrays, such as 512M or 4G; by default what is free"},
                  alone_option()});
  return options;
}

Sharing sharing_of(const Arguments& arguments) {
  return {memory_of(arguments), join_team(arguments)};
}

std::vector<CLapp> open_devices(const std::string& list, const Team& team,
                                const AppOptions& options) {
  std::vector<CLapp> apps;
  for (const Device& device : select_devices(list, team)) apps.push_back(open(device, options));
  return apps;
}

std::string describe_workers(const std::vector<CLapp>& apps, const Team& team) {
  std::vector<std::string> names(apps.size());
  std::ranges::transform(apps, names.begin(), [](const CLapp& app) { return app.device().name; });
  return fmt::format("{}{}", fmt::join(names, " and "),
                     team.size > 1 ? fmt::format(", as the first of {} ranks", team.size) : "");
}

}  // namespace ndcl::cli
