
#include <fmt/format.h>
#include "device.hpp"
#include "json.hpp"
#include "ndcl/core/text.hpp"
#include "ndcl/runtime/device.hpp"
#include "self_test.hpp"
#include "system/machine.hpp"
#include "table.hpp"

namespace ndcl::cli {
namespace {

Json device_json(const Device& device, std::size_t index) {
  return {{"index", index},
          {"name", device.name},
          {"type", name_of(device.type)},
          {"vendor", device.vendor},
          {"platform", device.platform},
          {"version", device.version},
          {"driver", device.driver},
          {"compute_units", device.compute_units},
          {"clock_mhz", device.clock_mhz},
          {"memory_bytes", device.memory_bytes},
          {"max_allocation_bytes", device.max_allocation_bytes},
          {"local_memory_bytes", device.local_memory_bytes},
          {"max_work_group_size", device.max_work_group_size},
          {"shares_host_memory", device.shares_host_memory},
          {"has_double", device.has_double},
          {"has_images", device.has_images},
          {"extensions", device.extensions}};
}

/// All that a bug report needs. Each verdict is printed at once, in case the driver then crashes.
ExitStatus report_test(const Arguments& arguments) {
  // A fresh compilation is part of what is tested.
  const CLapp app = open_device(arguments.text("--device"), {.cache_folder = ""});
  Json json = device_json(app.device(), 0);
  json.erase("index");
  json["ndcl"] = NDCL_VERSION;
  json["system"] = system::description();
  const bool prints = !arguments.has("--json");
  for (const auto& [key, value] : json.items()) {
    if (prints)
      fmt::print("{}: {}\n", key, value.is_string() ? value.get<std::string>() : value.dump());
  }

  ExitStatus status = done;
  test_device(app, [&](const Verdict& verdict) {
    const auto& [name, failure, seconds] = verdict;
    if (!failure.empty()) status = failed;
    json["tests"].push_back({{"name", name}, {"failure", failure}, {"seconds", seconds}});
    if (prints)
      fmt::print("{:6} {:5.1f} s  {}{}{}\n", failure.empty() ? "ok" : "FAILED", seconds, name,
                 failure.empty() ? "" : ": ", failure);
    std::fflush(stdout);
  });
  if (!prints) print_json(json);
  return status;
}

ExitStatus list_devices(const Arguments& arguments) {
  if (arguments.has("--test")) return report_test(arguments);
  if (arguments.has("--device")) throw UsageError("--device chooses the device for --test");
  Json json = Json::array();
  Table table{{"index", "type", "name", "units", "memory", "double", "platform", "driver"}};
  for (const Device& device : devices()) {
    table.push_back({std::to_string(json.size()), std::string(name_of(device.type)), device.name,
                     std::to_string(device.compute_units), format_bytes(device.memory_bytes),
                     device.has_double ? "yes" : "no", device.platform, device.driver});
    json.push_back(device_json(device, json.size()));
  }
  arguments.has("--json") ? print_json(json) : print_table(table);
  return done;
}

}  // namespace

Command devices_command() {
  return {"devices",
          "List the OpenCL devices, best first",
          {{"--test", Option::flag,
            "Check one device against known answers, and print what a bug report needs"},
           device_option(),
           json_option()},
          list_devices};
}

}  // namespace ndcl::cli
