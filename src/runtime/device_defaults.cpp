#include "runtime/device_defaults.hpp"

#include <algorithm>
#include <array>

#include "core/text.hpp"
#include "runtime/check.hpp"

namespace ndcl::detail {
namespace {

/// For three wavefronts in each SIMD of AMD's GCN, the tightest of the GPUs that
/// tests/cross/gpus.py compiles for. A work item then has 84 registers, and as many bytes of local
/// memory.
TuningValues small_tiles() {
  return {{"gpu.few_registers", 1},
          {"gpu.local_bytes_per_item", 84},
          {"gpu.wavefront", 64},
          {"distance.piece", 8},
          {"fft.group", 256},
          {"fft.max_prime", 13},
          {"median.max_network", 49},
          {"mppca.at_once", 1},
          {"mri.radix", 8},
          {"product.each", 4},
          {"product.rows", 6},
          {"product.unrolled", 2},
          {"separable.gpu.max_unrolled", 17},
          {"separable.gpu.most_rows", 4},
          {"separable.gpu.partial_bytes", 96},
          {"separable.gpu.steps", 2},
          {"separable.gpu.tile_bytes", 32},
          {"separable.gpu.vector_bytes", 8},
          {"separable.lines.group", 256},
          {"separable.lines.vector_bytes", 8},
          {"stencil.gpu.held_bytes", 220}};
}

/// Only NVIDIA's driver tells.
bool may_have_watchdog(const Device& device) {
  return std::ranges::count(device.extensions, "cl_nv_device_attribute_query") == 0 ||
         query<cl_bool>(clGetDeviceInfo, device.handle(), CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV) != 0;
}

}  // namespace

TuningValues defaults_for(const Device& device) {
  const auto is_by = [&](const char* maker) {
    return contains_ignoring_case(device.vendor, maker);
  };
  if (device.type != DeviceType::gpu) return {};
  if (is_by("NVIDIA"))
    return may_have_watchdog(device) ? TuningValues() : TuningValues{{"gpu.watchdog", 0}};
  TuningValues values = small_tiles();
  // What the others count as a compute unit may be as little as one SIMD.
  if (std::ranges::none_of(std::array{"Advanced Micro", "AMD", "Apple"}, is_by))
    values["gpu.lanes_per_unit"] = 8;
  // Intel's round a group's local memory up to a power of two.
  if (is_by("Intel")) values["stencil.gpu.tile_kib"] = 16;
  return values;
}

}  // namespace ndcl::detail
