#include "cli/command.hpp"
#include "cli/json.hpp"
#include "cli/table.hpp"
#include "core/text.hpp"
#include "ndcl/runtime/device.hpp"

namespace ndcl::cli {
namespace {

Json to_json(const Device& device, std::size_t index) {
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

ExitStatus list_devices(const Arguments& arguments) {
  Json json = Json::array();
  Table table{{"index", "type", "name", "units", "memory", "double", "platform", "driver"}};
  for (const Device& device : devices()) {
    table.push_back({std::to_string(json.size()), std::string(name_of(device.type)), device.name,
                     std::to_string(device.compute_units), format_bytes(device.memory_bytes),
                     device.has_double ? "yes" : "no", device.platform, device.driver});
    json.push_back(to_json(device, json.size()));
  }
  arguments.has("--json") ? print_json(json) : print_table(table);
  return done;
}

}  // namespace

Command devices_command() {
  return {"devices", "List the OpenCL devices, best first", {json_option()}, list_devices};
}

}  // namespace ndcl::cli
