#include "cli/device.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <charconv>
#include <cmath>

#include "cli/mpi.hpp"
#include "cli/progress.hpp"
#include "core/text.hpp"

namespace ndcl::cli {
namespace {

CLapp open(const Device& device, AppOptions options) {
  options.on_compile = ProgressLine::note_compiling;
  CLapp app(device, options);
  for (const std::string& warning : app.warnings()) fmt::print(stderr, "warning: {}\n", warning);
  return app;
}

std::size_t parse_size(const std::string& text) {
  double number = 0;
  const char* const end = text.data() + text.size();
  const std::string unit = to_lower({std::from_chars(text.data(), end, number).ptr, end});
  const std::size_t power = unit.empty() ? 0 : std::string_view("bkmgt").find(unit.front());
  const bool is_unit =
      unit.size() < 2 || (power > 0 && (unit.substr(1) == "b" || unit.substr(1) == "ib"));
  const double bytes = std::ldexp(number, 10 * static_cast<int>(power));
  if (power == std::string_view::npos || !is_unit || !(bytes >= 1 && bytes < 0x1p63))
    throw UsageError(fmt::format("--memory: '{}' is not a size such as 512M or 1.5G", text));
  return static_cast<std::size_t>(bytes);
}

std::vector<Device> listed_devices(const std::string& list) {
  std::vector<Device> listed;
  if (to_lower(list) == "all") {
    listed = devices();
    std::erase_if(listed,
                  [](const Device& device) { return device.type == DeviceType::simulator; });
    return listed.empty() ? std::vector{select_device()} : listed;
  }
  for (const std::string_view selector : split(list, ',')) {
    const Device device = select_device(selector);
    if (std::ranges::any_of(listed,
                            [&](const Device& other) { return other.handle() == device.handle(); }))
      throw UsageError(fmt::format("--device {} names {} twice; ndcl devices gives their indices",
                                   list, device.name));
    listed.push_back(device);
  }
  return listed;
}

/// The devices of one model, such as the GPUs of a node.
std::vector<Device> devices_like(const Device& model) {
  std::vector<Device> same = devices();
  std::erase_if(same, [&](const Device& device) {
    return device.name != model.name || device.platform != model.platform;
  });
  return same;
}

}  // namespace

CLapp open_device(const Arguments& arguments, const AppOptions& options) {
  return open(select_device(arguments.text("--device")), options);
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
  return {arguments.has("--memory") ? parse_size(arguments.text("--memory")) : 0,
          join_team(arguments)};
}

std::vector<CLapp> open_devices(const Arguments& arguments, const Team& team,
                                const AppOptions& options) {
  const std::string list = arguments.text("--device", environment("NDCL_DEVICE"));
  std::vector<Device> pool = listed_devices(list);
  const bool is_index = !list.empty() && list.size() <= 2 && std::isdigit(list.front()) != 0;
  const bool takes_one = pool.size() == 1;
  if (takes_one && team.local_size > 1 && !is_index) pool = devices_like(pool.front());

  // The ranks of a machine take its devices in turn, and divide the memory of one that they share.
  std::vector<CLapp> apps;
  const std::size_t step = takes_one ? pool.size() : team.local_size;
  for (std::size_t index = team.local_rank % pool.size(); index < pool.size(); index += step) {
    Device& device = pool[index];
    device.memory_bytes /=
        std::max<std::size_t>(1, (team.local_size + pool.size() - 1 - index) / pool.size());
    apps.push_back(open(device, options));
  }
  return apps;
}

std::string describe_workers(const std::vector<CLapp>& apps, const Team& team) {
  std::vector<std::string> names(apps.size());
  std::ranges::transform(apps, names.begin(), [](const CLapp& app) { return app.device().name; });
  return fmt::format("{}{}", fmt::join(names, " and "),
                     team.size > 1 ? fmt::format(", as the first of {} ranks", team.size) : "");
}

}  // namespace ndcl::cli
