#include "support/devices.hpp"

#include <map>

namespace ndcl::test {
namespace {
std::map<Treat, CLapp> apps;
}

std::ostream& operator<<(std::ostream& out, Treat treat) {
  return out << (treat == Treat::natively ? "natively"
                 : treat == Treat::as_gpu ? "as a GPU"
                 : treat == Treat::as_cpu ? "as a CPU"
                                          : "as a small GPU");
}

Device test_device(Treat treat) {
  Device device = select_device();
  if (treat == Treat::as_cpu) device.type = DeviceType::cpu;
  if (treat == Treat::as_small || (treat == Treat::as_gpu && device.type != DeviceType::gpu)) {
    device.type = DeviceType::gpu;
    device.vendor = "NVIDIA";
    device.shares_host_memory = false;
    device.max_work_group_size = std::min<std::size_t>(256, device.max_work_group_size);
    device.local_memory_bytes = 32 << 10;
  }
  if (treat == Treat::as_small) {
    device.max_allocation_bytes = 64 << 10;
    device.has_double = device.has_images = false;
  }
  return device;
}

const CLapp& test_app(Treat treat) {
  // Asking PoCL for a binary to cache compiles the kernel a second time.
  if (!apps.contains(treat)) apps.emplace(treat, CLapp(test_device(treat), {.cache_folder = ""}));
  return apps.at(treat);
}

void close_apps() {
  apps.clear();
}

}  // namespace ndcl::test
