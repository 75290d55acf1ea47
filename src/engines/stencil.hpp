#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engines/axis_window.hpp"
#include "ndcl/process/plan_builder.hpp"

namespace ndcl {

/// The most places in a window that is not separable.
constexpr std::size_t max_taps = std::size_t{1} << 20;

/// A filter that is not separable: a kernel on kernels/engines/stencil.cl. It takes one pass that
/// pads the array and one that filters it.
struct StencilKernel {
  std::string name;
  /// Under kernels/.
  std::string kernel;
  Windows windows;
  DType output;
  double cval = 0;
  NanPolicy nan = NanPolicy::propagate;

  /// Places in the window, from its first corner. By default all, with axis 0 varying fastest.
  std::optional<std::vector<Position>> taps{};
  std::vector<double> weights{};
  Defines defines{};
  /// OpenCL C for what lies beyond a border that shrinks. By default a NaN that the kernel can tell
  /// from all others.
  std::string missing{};
  /// For a kernel that filters several rows at once: how many, along `row_axis`.
  std::optional<std::size_t> rows{};
  /// In place of `weights`, for those that only the device knows.
  std::shared_ptr<const NDArray> weight_array{};
  /// OpenCL C that follows the kernel's file.
  std::string appendix{};
};

/// The windows' sizes. Throws UsageError, naming the step, beyond `max_taps`.
Shape window_shape(std::string_view step, const Windows& windows);

/// The axis along which a work item takes several rows: that of the longest window, other than the
/// axis that varies fastest. `Shape::max_rank` if there is none.
std::size_t row_axis(const Shape& shape, const Windows& windows);

void add_stencil(PlanBuilder& builder, StencilKernel stencil);

}  // namespace ndcl
