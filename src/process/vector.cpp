#include "process/vector.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>

#include "process/conversion.hpp"
#include "process/hooked_kernel.hpp"
#include "process/machine.hpp"
#include "runtime/pocl_cache.hpp"
#include "runtime/signature.hpp"
#include "system/machine.hpp"

namespace ndcl {
namespace {

/// NVIDIA's compute capability, and 0 for other devices.
cl_uint capability_of(const Device& device) {
  if (std::ranges::count(device.extensions, "cl_nv_device_attribute_query") == 0) return 0;
  return query<cl_uint>(clGetDeviceInfo, device.handle(), CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV);
}

}  // namespace

Defines vector_defines(DType real, std::size_t channels, std::size_t elements) {
  constexpr std::array masks{"char", "short", "int", "long"};
  const std::string type = opencl_type(real);
  const bool floats = is_floating(real);
  return {{"REAL", type},
          {"REAL_BITS", std::to_string(8 * size_of(real))},
          {"IS_FLOATING", detail::flag(floats)},
          {"REAL_MAX", real == DType::float32 ? "FLT_MAX" : "DBL_MAX"},
          {"REAL_NAN", floats ? "NAN" : "0"},
          {"REAL_LOWEST", floats ? "(-INFINITY)" : fmt::format("convert_{}_sat(LONG_MIN)", type)},
          {"REAL_HIGHEST", floats ? "INFINITY" : fmt::format("convert_{}_sat(ULONG_MAX)", type)},
          {"MASK", masks.at(std::countr_zero(size_of(real)))},
          {"CHANNELS", std::to_string(channels)},
          {"LANES", std::to_string(channels * elements)}};
}

std::size_t register_bytes(const CLapp& app) {
  const auto floats =
      query<cl_uint>(clGetDeviceInfo, app.device().handle(), CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT);
  return std::clamp<std::size_t>(floats * sizeof(float), gpu_vector_bytes, cpu_vector_bytes);
}

std::size_t wide_elements(const CLapp& app, std::size_t element_bytes, std::size_t vector_bytes) {
  const bool has_wide = detail::pocl::drives(app.device().platform) &&
                        query<cl_device_type>(clGetDeviceInfo, app.device().handle(),
                                              CL_DEVICE_TYPE) == CL_DEVICE_TYPE_CPU;
  return std::clamp<std::size_t>(vector_bytes / element_bytes, 1,
                                 has_wide ? vector_bytes : max_lanes);
}

bool compares_pairs(const CLapp& app, DType dtype) {
  return size_of(dtype) == 2 && !is_cpu(app) && capability_of(app.device()) >= 9;
}

Defines comparing_defines(const CLapp& app, DType dtype) {
  if (!compares_pairs(app, dtype)) return {};
  return {{"PTX_PAIR", dtype == DType::int16 ? R"("s16x2")" : R"("u16x2")"}};
}

Defines extreme_defines(const CLapp& app, DType dtype, bool is_maximum, bool omits_nan) {
  const bool keeps_nan = dtype == DType::float32 && !omits_nan && capability_of(app.device()) >= 8;
  Defines defines = comparing_defines(app, dtype);
  defines.insert({{"IS_MAXIMUM", detail::flag(is_maximum)},
                  {"OMITS_NAN", detail::flag(omits_nan && is_floating(dtype))},
                  {"HAS_PTX_NAN_EXTREMES", detail::flag(keeps_nan)}});
  return defines;
}

NDArray core_memory(DType dtype, std::size_t components, std::size_t cores) {
  // Only in a huge page are large rings sure to spread evenly over the cache's sets.
  const std::size_t huge_page = system::huge_page_bytes / size_of(real_of(dtype));
  return {{std::max(components * cores, components > huge_page / 8 ? huge_page : 0)},
          real_of(dtype)};
}

NDArray int_table(std::vector<cl_int> numbers) {
  const Shape shape{numbers.size()};
  return {shape, std::move(numbers)};
}

NDArray table_of(std::span<const double> numbers, DType dtype) {
  NDArray table({numbers.size()}, real_of(dtype));
  dispatch(table.dtype(), [&]<class T>(T /*unused*/) {
    if constexpr (std::is_arithmetic_v<T>) {
      std::ranges::transform(numbers, table.overwrite<T>().begin(),
                             [](double number) { return static_cast<T>(number); });
    }
  });
  return table;
}

}  // namespace ndcl
