#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engines/axis_window.hpp"
#include "ndcl/process/plan_builder.hpp"

namespace ndcl {

/// The most places in a window that is not separable.
constexpr std::size_t max_taps = std::size_t{1} << 20;

/// A filter that is not separable: a kernel on kernels/engines/stencil.cl. It takes one pass, and
/// one before that to pad the array if its window is too large for a tile.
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
  /// For a kernel that filters several rows at once: how many. It takes all places of the window.
  std::optional<std::size_t> rows{};
  /// In place of `weights`, for those that only the device knows.
  std::shared_ptr<const NDArray> weight_array{};
  /// OpenCL C that follows the kernel's file.
  std::string appendix{};
  /// For a kernel with rows: how far apart the weights of neighbouring places are, on each axis.
  std::vector<std::size_t> weight_strides = std::vector<std::size_t>(Shape::max_rank);
  /// Whether all that it does with values is LESSER and GREATER, which can have more lanes.
  bool only_compares = false;
  /// Whether it reads a small window only at places that the compiler knows. Values have 4 bytes or
  /// more.
  bool is_unrolled = false;
  /// About how many it takes for each place of a window, by which a long launch is split.
  double operations_per_tap = 4;
};

/// The windows' sizes. Throws UsageError, naming the step, beyond `max_taps`.
Shape window_shape(std::string_view step, const Windows& windows);

/// The macros that say what a stencil leaves out, and INDEX.
Defines stencil_defines(const CLapp& app, const StencilKernel& stencil, std::size_t count);

void add_stencil(PlanBuilder& builder, StencilKernel stencil);

}  // namespace ndcl
