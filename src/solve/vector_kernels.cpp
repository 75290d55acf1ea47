#include "solve/vector_kernels.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <numeric>

#include "core/arithmetic.hpp"
#include "data/host_cast.hpp"
#include "ndcl/core/error.hpp"
#include "process/machine.hpp"
#include "process/vector.hpp"
#include "runtime/signature.hpp"

namespace ndcl::detail {
namespace {

std::size_t group_size(const CLapp& app) {
  return is_cpu(app) ? 1 : 256;
}

/// See kernels/solve/vectors.cl.
const char* family_of(std::string_view kernel) {
  if (kernel.starts_with("cg_")) return "CG";
  if (kernel.starts_with("fista_")) return "FISTA";
  return kernel == "scale" || kernel == "weighted_sum" ? "ARITHMETIC" : "SUMS";
}

}  // namespace

void check_floating(const CLapp& app, DType dtype, std::string_view user) {
  if (real_of(dtype) != DType::float32 && real_of(dtype) != DType::float64)
    throw UsageError(
        fmt::format("{} takes floating or complex values, not {}", user, name_of(dtype)));
  if (real_of(dtype) == DType::float64 && !app.device().has_double) {
    throw PrecisionError(
        fmt::format("{} is given {}, and {} has no double precision; choose a device that has it, "
                    "or store the data in single precision",
                    user, name_of(dtype), app.device().name));
  }
}

Defines lane_defines(const CLapp& app, DType dtype) {
  const std::size_t lanes = is_cpu(app) ? vector_elements(app, size_of(real_of(dtype))) : 2;
  const std::size_t elements = lanes / channels_of(dtype);
  Defines defines = vector_defines(dtype, elements);
  add_numbers(
      defines,
      {{"ELEMENTS", elements}, {"GROUP", group_size(app)}, {"IS_CPU", is_cpu(app) ? 1 : 0}});
  return defines;
}

std::size_t lane_groups(const CLapp& app, std::size_t reals) {
  // It depends on the row alone, so that a row's sums are the same in any company.
  const std::size_t least = is_cpu(app) ? 16384 : 2048;
  return std::clamp<std::size_t>(divide_up(reals, least), 1, is_cpu(app) ? 256 : 2048);
}

Grid lane_grid(const CLapp& app, const Kernel& kernel, std::size_t reals, std::size_t rows) {
  const std::size_t items = std::bit_floor(std::min(group_size(app), kernel.max_work_group_size()));
  return {{lane_groups(app, reals) * items, rows}, {items, 1}};
}

VectorKernels::VectorKernels(const CLapp& app, const ArraySpec& spec, std::size_t rows)
    : app_(app), real_(real_of(spec.dtype)), reals_(reals_in(spec) / rows), rows_(rows) {}

Kernel& VectorKernels::kernel_named(const std::string& name) {
  if (const auto known = kernels_.find(name); known != kernels_.end()) return known->second;
  Defines defines = lane_defines(app_, real_);
  defines[family_of(name)] = "1";
  const Program program = app_.compile("#include <ndcl/solve/vectors.cl>", defines);
  return kernels_.emplace(name, program.kernel(name)).first->second;
}

double VectorKernels::total(const NDArray& parts) {
  const auto values = cast_on_host(parts, DType::float64).read<double>();
  return std::accumulate(values.begin(), values.end(), 0.0);
}

void VectorKernels::take_unit_from(const NDArray& array) {
  NDArray means = parts();
  launch("mean_magnitude", array, overwrite(means));
  const double mean = total(means) / static_cast<double>(rows_);
  // A power of two changes no rounding.
  const int most = real_ == DType::float32 ? 120 : 1000;
  unit_ = std::isnormal(mean) ? std::ldexp(1, std::clamp(-std::ilogb(mean), -most, most)) : 1;
}

double VectorKernels::norm(const NDArray& array) {
  take_unit_from(array);
  NDArray squares = parts();
  launch("shifted_dot", unit_, array, array, 0, overwrite(squares));
  return std::sqrt(total(squares)) / unit_;
}

}  // namespace ndcl::detail
