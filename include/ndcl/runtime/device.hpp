#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ndcl/core/error.hpp"
#include "ndcl/core/team.hpp"
#include "ndcl/runtime/opencl.hpp"

#pragma GCC visibility push(default)
namespace ndcl {

/// In order of preference. A simulator is used only when asked for by type, name or index.
enum class DeviceType { gpu, accelerator, cpu, simulator };
std::span<const std::string_view> names_of(DeviceType);

/// An OpenCL device and what it can do. A CLapp trusts these fields, so lowering a limit or
/// clearing a feature in a copy makes ndcl treat the device as a smaller one.
struct Device {
  cl::Device handle;
  std::string name;
  std::string vendor;
  std::string platform;
  std::string version;
  std::string driver;
  DeviceType type = DeviceType::cpu;
  std::size_t compute_units = 0;
  std::size_t clock_mhz = 0;
  std::size_t memory_bytes = 0;
  std::size_t max_allocation_bytes = 0;
  std::size_t local_memory_bytes = 0;
  std::size_t max_work_group_size = 0;
  /// True for CPUs and integrated GPUs. An array's host and buffer mirrors are then the same bytes.
  bool shares_host_memory = false;
  bool has_double = false;
  bool has_images = false;
  std::vector<std::string> extensions;
};

/// Every available device, best first: discrete GPUs, integrated GPUs, accelerators, CPUs,
/// simulators. A device's index is its place here. Throws DeviceError if there is none.
std::vector<Device> devices();

/// Conditions that a device must all meet. `vendor` and `name` match any part, in any letter case.
struct DeviceQuery {
  std::optional<DeviceType> type{};
  std::string vendor{};
  std::string name{};
  std::optional<std::size_t> index{};
  std::vector<std::string> extensions{};
  bool needs_double = false;
};

/// The best device that meets the query. Throws DeviceError, listing the devices, if none does.
Device select_device(const DeviceQuery& query);

/// The best device for a type ("gpu", "cpu"), an index, part of a device, vendor or platform
/// name, or "double" for that precision. Without one, NDCL_DEVICE decides, and without that the
/// best device is taken.
Device select_device(std::string_view selector = {});

/// The devices in a list of such selectors, as in "0,1", or all but simulators for "all". In a
/// team, the ranks of a machine take its devices in turn, and divide the memory of one that they
/// share.
std::vector<Device> select_devices(std::string_view list = {}, const Team& team = {});

namespace detail {
/// Whether neither the selector nor NDCL_DEVICE names a device, and one has double precision.
bool may_turn_to_double(std::string_view selector);
}  // namespace detail

/// Gives `work(selector)`. If that throws PrecisionError although no device was named, it gives
/// `work("double")`.
template <class Work>
decltype(auto) with_needed_precision(const std::string& selector, const Work& work) {
  try {
    return work(selector);
  } catch (const PrecisionError&) {
    if (!detail::may_turn_to_double(selector)) throw;
  }
  return work(std::string("double"));
}

}  // namespace ndcl
#pragma GCC visibility pop
