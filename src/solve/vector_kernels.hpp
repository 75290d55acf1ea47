#pragma once

#include <map>
#include <string>
#include <string_view>

#include "ndcl/data/ndarray.hpp"
#include "ndcl/runtime/clapp.hpp"

namespace ndcl::detail {

/// Throws UsageError unless the type is floating, and DeviceError if the device lacks it.
void check_floating(const CLapp& app, DType dtype, std::string_view user);

/// The macros of kernels/solve/rows.cl.
Defines lane_defines(const CLapp& app, DType dtype);

/// The work groups that share a row in FOR_EACH_VECTOR there, and their grid.
std::size_t lane_groups(const CLapp& app, std::size_t reals);
Grid lane_grid(const CLapp& app, const Kernel& kernel, std::size_t reals, std::size_t rows = 1);

inline std::size_t reals_in(const ArraySpec& spec) {
  return spec.shape.count() * (is_complex(spec.dtype) ? 2 : 1);
}

/// The kernels of kernels/solve/vectors.cl, for arrays that are rows of equal length.
class VectorKernels {
 public:
  VectorKernels(const CLapp& app, const ArraySpec& spec, std::size_t rows = 1);

  /// The row's length goes before the arguments.
  template <class... Arguments>
  void launch(const std::string& name, Arguments&&... arguments) {
    Kernel& kernel = kernel_named(name);
    kernel.launch(app_, lane_grid(app_, kernel, reals_, rows_), reals_,
                  std::forward<Arguments>(arguments)...);
  }

  /// Room for the parts of a sum.
  [[nodiscard]] NDArray parts() const { return {{lane_groups(app_, reals_), rows_}, real_}; }

  /// Each waits for the device.
  static double total(const NDArray& parts);
  void take_unit_from(const NDArray& array);
  double norm(const NDArray& array);

  /// What brings the values to a size near 1.
  [[nodiscard]] double unit() const { return unit_; }

 private:
  Kernel& kernel_named(const std::string& name);

  CLapp app_;
  DType real_;
  std::size_t reals_;
  std::size_t rows_;
  std::map<std::string, Kernel> kernels_;
  double unit_ = 1;
};

}  // namespace ndcl::detail
