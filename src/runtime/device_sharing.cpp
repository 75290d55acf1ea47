#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "core/text.hpp"
#include "ndcl/runtime/device.hpp"
#include "system/machine.hpp"

namespace ndcl {
namespace {

std::vector<Device> listed_devices(const std::string& list) {
  std::vector<Device> listed;
  if (to_lower(list) == "all") {
    listed = devices();
    std::erase_if(listed,
                  [](const Device& device) { return device.type == DeviceType::simulator; });
    return listed.empty() ? std::vector{select_device(DeviceQuery{})} : listed;
  }
  // A name may have commas, as Mesa's do.
  if (std::ranges::any_of(devices(), [&](const Device& device) {
        return to_lower(device.name) == to_lower(list);
      })) {
    return {select_device(list)};
  }
  for (const std::string_view selector : split(list, ',')) {
    const Device device = select_device(selector);
    if (std::ranges::any_of(listed,
                            [&](const Device& other) { return other.handle() == device.handle(); }))
      throw UsageError(
          fmt::format("the devices {} name {} twice; give their indices", list, device.name));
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

std::vector<Device> select_devices(std::string_view list, const Team& team) {
  const std::string text = list.empty() ? system::environment("NDCL_DEVICE") : std::string(list);
  std::vector<Device> pool = listed_devices(text);
  const bool is_index = !text.empty() && text.size() <= 2 && std::isdigit(text.front()) != 0;
  const bool takes_one = pool.size() == 1;
  if (takes_one && team.local_size > 1 && !is_index) pool = devices_like(pool.front());

  std::vector<Device> own;
  const std::size_t step = takes_one ? pool.size() : team.local_size;
  for (std::size_t index = team.local_rank % pool.size(); index < pool.size(); index += step) {
    own.emplace_back(pool[index]).memory_bytes /=
        std::max<std::size_t>(1, (team.local_size + pool.size() - 1 - index) / pool.size());
  }
  return own;
}

}  // namespace ndcl
