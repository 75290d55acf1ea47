#include "process/vector.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>

#include "process/conversion.hpp"
#include "process/hooked_kernel.hpp"
#include "process/machine.hpp"
#include "runtime/signature.hpp"

namespace ndcl {
namespace {

/// From compute capability 8 on, NVIDIA has a minimum and a maximum that keep NaN.
bool has_ptx_nan_extremes(const Device& device) {
  if (std::ranges::count(device.extensions, "cl_nv_device_attribute_query") == 0) return false;
  return query<cl_uint>(clGetDeviceInfo, device.handle(), CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) >=
         8;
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

Defines extreme_defines(const CLapp& app, DType dtype, bool is_maximum, bool omits_nan) {
  return {{"IS_MAXIMUM", detail::flag(is_maximum)},
          {"OMITS_NAN", detail::flag(omits_nan && is_floating(dtype))},
          {"HAS_PTX_NAN_EXTREMES", detail::flag(dtype == DType::float32 && !omits_nan &&
                                                has_ptx_nan_extremes(app.device()))}};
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
