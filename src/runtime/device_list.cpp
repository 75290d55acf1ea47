#include "runtime/device_list.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <mutex>
#include <tuple>

#include "core/text.hpp"
#include "ndcl/core/dtype.hpp"
#include "ndcl/core/error.hpp"
#include "runtime/check.hpp"
#include "runtime/pocl_cache.hpp"
#include "runtime/pocl_settings.hpp"
#include "system/machine.hpp"
#include "system/process.h"

namespace ndcl {
namespace {

constexpr std::string_view how_to_get_a_device =
    "Install a driver: your GPU vendor's, or one for the CPU (pip install 'ndcl[cpu]'; Debian and "
    "Ubuntu: apt install pocl-opencl-icd). If one is installed on Linux, register it with an .icd "
    "file in /etc/OpenCL/vendors (for NVIDIA, one that holds the line libnvidia-opencl.so.1), and "
    "check that OCL_ICD_VENDORS does not point elsewhere";

/// Takes clGetPlatformIDs, or a driver's own.
std::vector<cl_platform_id> platforms_from(decltype(&clGetPlatformIDs) list) {
  cl_uint count = 0;
  if (list(0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<cl_platform_id> ids(count);
  check(list(count, ids.data(), nullptr), "listing OpenCL platforms");
  return ids;
}

/// Those of a driver that is not registered, as the extension cl_khr_icd has loaders find them. The
/// loader's functions then serve its objects like any other.
std::vector<cl_platform_id> platforms_in(const std::string& library) {
  const auto address_of = reinterpret_cast<void*(CL_API_CALL*)(const char*)>(
      ndcl_load_function(library.c_str(), "clGetExtensionFunctionAddress"));
  void* const list = address_of != nullptr ? address_of("clIcdGetPlatformIDsKHR") : nullptr;
  if (list == nullptr)
    throw DeviceError(fmt::format(
        "NDCL_CPU_DRIVER names '{}', which cannot be loaded as an OpenCL driver", library));
  return platforms_from(reinterpret_cast<decltype(&clGetPlatformIDs)>(list));
}

std::vector<cl_platform_id> platform_ids() {
  std::vector<cl_platform_id> ids = platforms_from(clGetPlatformIDs);
  const auto has_cpu = [](cl_platform_id platform) {
    cl_uint count = 0;
    return clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 0, nullptr, &count) == CL_SUCCESS;
  };
  if (const std::string spare = system::environment("NDCL_CPU_DRIVER");
      !spare.empty() && std::ranges::none_of(ids, has_cpu))
    std::ranges::copy(platforms_in(spare), std::back_inserter(ids));
  if (ids.empty()) {
    throw DeviceError(fmt::format("no OpenCL platform was found. {}", how_to_get_a_device),
                      CL_PLATFORM_NOT_FOUND_KHR);
  }
  return ids;
}

/// A platform that cannot list its devices, such as a driver without its card, hides no other.
std::vector<cl_device_id> device_ids(cl_platform_id platform) {
  cl_uint count = 0;
  if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS) return {};
  std::vector<cl_device_id> ids(count);
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, ids.data(), nullptr),
        "listing devices");
  return ids;
}

DeviceType type_of(cl_device_id id, std::string_view name) {
  if (contains_ignoring_case(name, "simulat") || contains_ignoring_case(name, "emulat")) {
    return DeviceType::simulator;
  }
  const auto bits = query<cl_device_type>(clGetDeviceInfo, id, CL_DEVICE_TYPE);
  if ((bits & CL_DEVICE_TYPE_GPU) != 0) return DeviceType::gpu;
  return (bits & CL_DEVICE_TYPE_CPU) != 0 ? DeviceType::cpu : DeviceType::accelerator;
}

bool meets(const Device& device, std::size_t index, const DeviceQuery& query) {
  const bool is_singled_out = query.type || query.index || !query.name.empty();
  const auto has = [&](const std::string& extension) {
    return std::ranges::find(device.extensions, extension) != device.extensions.end();
  };
  return (device.type != DeviceType::simulator || is_singled_out) &&
         query.type.value_or(device.type) == device.type && query.index.value_or(index) == index &&
         contains_ignoring_case(device.vendor, query.vendor) &&
         contains_ignoring_case(device.name, query.name) &&
         std::ranges::all_of(query.extensions, has) && (device.has_double || !query.needs_double);
}

std::string describe(const DeviceQuery& query) {
  std::vector<std::string> parts;
  if (query.type) parts.push_back(fmt::format("the type {}", name_of(*query.type)));
  if (query.index) parts.push_back(fmt::format("the index {}", *query.index));
  if (!query.vendor.empty()) parts.push_back(fmt::format("the vendor '{}'", query.vendor));
  if (!query.name.empty()) parts.push_back(fmt::format("the name '{}'", query.name));
  for (const auto& extension : query.extensions) parts.push_back("the extension " + extension);
  if (query.needs_double) parts.emplace_back("double precision");
  if (parts.empty()) return "the default choice, which leaves out simulators";
  return fmt::format("{}", fmt::join(parts, " and "));
}

[[noreturn]] void refuse(const std::vector<Device>& devices, std::string_view wanted) {
  std::string message = fmt::format("no OpenCL device matches {}. Choose from:", wanted);
  for (std::size_t index = 0; index < devices.size(); ++index) {
    message +=
        fmt::format("\n  {}: {} ({})", index, devices[index].name, name_of(devices[index].type));
  }
  throw DeviceError(message);
}

}  // namespace

std::span<const std::string_view> names_of(DeviceType /*unused*/) {
  static constexpr std::array<std::string_view, 4> names{"gpu", "accelerator", "cpu", "simulator"};
  return names;
}

Device describe_device(cl_device_id id) {
  const auto text = [id](cl_device_info key) { return query_text(clGetDeviceInfo, id, key); };
  const auto small = [id](cl_device_info key) { return query<cl_uint>(clGetDeviceInfo, id, key); };
  const auto large = [id](cl_device_info key) { return query<cl_ulong>(clGetDeviceInfo, id, key); };
  auto* const platform = query<cl_platform_id>(clGetDeviceInfo, id, CL_DEVICE_PLATFORM);

  Device device{.handle = cl::Device(id, true),
                .name = text(CL_DEVICE_NAME),
                .vendor = text(CL_DEVICE_VENDOR),
                .platform = query_text(clGetPlatformInfo, platform, CL_PLATFORM_NAME),
                .version = text(CL_DEVICE_VERSION),
                .driver = text(CL_DRIVER_VERSION),
                .type = type_of(id, text(CL_DEVICE_NAME)),
                .compute_units = small(CL_DEVICE_MAX_COMPUTE_UNITS),
                .clock_mhz = small(CL_DEVICE_MAX_CLOCK_FREQUENCY),
                .memory_bytes = large(CL_DEVICE_GLOBAL_MEM_SIZE),
                .max_allocation_bytes = large(CL_DEVICE_MAX_MEM_ALLOC_SIZE),
                .local_memory_bytes = large(CL_DEVICE_LOCAL_MEM_SIZE),
                .max_work_group_size = large(CL_DEVICE_MAX_WORK_GROUP_SIZE),
                .shares_host_memory = small(CL_DEVICE_HOST_UNIFIED_MEMORY) != 0,
                .has_double = large(CL_DEVICE_DOUBLE_FP_CONFIG) != 0,
                .has_images = small(CL_DEVICE_IMAGE_SUPPORT) != 0,
                .extensions = {}};
  const std::string extensions = text(CL_DEVICE_EXTENSIONS);
  for (const std::string_view extension : split(extensions, ' ')) {
    if (!extension.empty()) device.extensions.emplace_back(extension);
  }
  return device;
}

void rank_devices(std::vector<Device>& devices) {
  std::ranges::stable_sort(devices, {}, [](const Device& device) {
    const bool is_integrated = device.type == DeviceType::gpu && device.shares_host_memory;
    const auto power = static_cast<double>(device.compute_units * device.clock_mhz);
    return std::tuple(device.type, is_integrated, -power);
  });
}

std::vector<Device> devices() {
  // Some loaders and drivers set themselves up on the first call, and not safely in two threads.
  static std::mutex discovery;
  const std::scoped_lock lock(discovery);
  detail::pocl::settle_cache();
  static bool has_started = false;
  std::optional<detail::pocl::Pinning> pinning;
  if (!std::exchange(has_started, true)) {
    detail::pocl::compile_kernels_once();
    pinning.emplace();
  }

  std::vector<Device> found;
  bool has_pocl = false;
  for (cl_platform_id platform : platform_ids()) {
    has_pocl |= detail::pocl::drives(query_text(clGetPlatformInfo, platform, CL_PLATFORM_NAME));
    for (cl_device_id id : device_ids(platform)) {
      if (query<cl_bool>(clGetDeviceInfo, id, CL_DEVICE_AVAILABLE) != 0) {
        found.push_back(describe_device(id));
      }
    }
  }
  if (found.empty()) {
    if (const std::string problem = detail::pocl::cache_problem(); has_pocl && !problem.empty())
      throw DeviceError(problem);
    throw DeviceError(fmt::format("no OpenCL platform has a device. {}", how_to_get_a_device));
  }
  rank_devices(found);
  return found;
}

Device select_among(const std::vector<Device>& devices, const DeviceQuery& query) {
  for (std::size_t index = 0; index < devices.size(); ++index) {
    if (meets(devices[index], index, query)) return devices[index];
  }
  refuse(devices, describe(query));
}

Device select_among(const std::vector<Device>& devices, std::string_view selector) {
  if (selector.empty()) return select_among(devices, DeviceQuery{});
  if (to_lower(selector) == "double")
    return select_among(devices, DeviceQuery{.needs_double = true});

  const auto types = names_of(DeviceType{});
  if (const auto type = std::ranges::find(types, to_lower(selector)); type != types.end()) {
    return select_among(devices,
                        DeviceQuery{.type = static_cast<DeviceType>(type - types.begin())});
  }
  // A number of three or more digits is part of a name, as in "4090".
  std::size_t index = 0;
  const char* const end = selector.data() + selector.size();
  if (selector.size() <= 2 && std::from_chars(selector.data(), end, index).ptr == end) {
    return select_among(devices, DeviceQuery{.index = index});
  }
  for (const auto field : {&Device::name, &Device::vendor, &Device::platform, &Device::version}) {
    for (const Device& device : devices) {
      if (contains_ignoring_case(device.*field, selector)) return device;
    }
  }
  refuse(devices, fmt::format("'{}'", selector));
}

Device select_device(const DeviceQuery& query) {
  return select_among(devices(), query);
}

Device select_device(std::string_view selector) {
  const std::string fallback = system::environment("NDCL_DEVICE");
  return select_among(devices(), selector.empty() ? fallback : selector);
}

bool detail::may_turn_to_double(std::string_view selector) {
  return selector.empty() && system::environment("NDCL_DEVICE").empty() &&
         std::ranges::any_of(devices(), [](const Device& device) {
           return meets(device, 0, {.needs_double = true});
         });
}

}  // namespace ndcl
