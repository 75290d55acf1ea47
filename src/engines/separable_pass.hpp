#pragma once

#include <array>
#include <vector>

#include "engines/separable.hpp"
#include "process/hooked_kernel.hpp"
#include "process/machine.hpp"

namespace ndcl {

/// One pass of a separable filter. It sees the array as four axes and a batch: kernels take X in
/// vectors, Y and Z in tiles, and march along T. An unused axis has the length 1.
struct SeparablePass {
  enum Slot { X, Y, Z, T, slots };

  std::array<std::size_t, slots> length{1, 1, 1, 1};
  std::array<AxisWindow, slots> window{};
  std::size_t batch = 1;

  /// X's length in the array that this may be a slab of.
  std::size_t whole_width = 1;

  /// The type of the filtered array.
  DType dtype = DType::float32;
  WindowRule rule = WindowRule::mean;
  bool omits_nan = false;
  /// What lies outside the array. All of the pass's borders that have an outside agree on it.
  double cval = 0;
  /// See `counts`.
  bool adds_count = false;
  bool divides_by_count = false;
  /// Whether the pass divides its sums by the weight of their windows.
  bool averages = false;
  /// The greatest magnitude of its values and `cval` if they are whole numbers, and otherwise 0.
  double whole_bound = 0;

  [[nodiscard]] bool is_extreme() const {
    return rule == WindowRule::min || rule == WindowRule::max;
  }
  [[nodiscard]] bool is_weighted() const { return rule != WindowRule::mean && !is_extreme(); }
  [[nodiscard]] bool has_border(Border border) const;
  /// Where sums omit NaNs, each value carries a count of its samples, from the pass that adds it to
  /// the pass that divides by it.
  [[nodiscard]] bool counts() const { return omits_nan && !is_extreme(); }

  /// Components of one value inside the kernel.
  [[nodiscard]] std::size_t channels() const;
  [[nodiscard]] std::size_t value_bytes() const { return channels() * size_of(real_of(dtype)); }
  /// Values in a CPU's vector of that size.
  [[nodiscard]] std::size_t cpu_elements(const CLapp& app,
                                         std::size_t vector_bytes = cpu_vector_bytes) const;
  [[nodiscard]] std::size_t longest_window() const;
  /// Of a pass with one window, if each place takes one.
  [[nodiscard]] double operations() const;

  /// A tuning value for passes with these windows and this size of value.
  [[nodiscard]] std::size_t tuned(const CLapp& app, const std::string& name,
                                  std::size_t fallback) const;

  /// The macros that kernels/engines/separable.cl needs.
  [[nodiscard]] Defines defines(const CLapp& app, std::size_t elements) const;
};

/// The host's side of `pass_t` in kernels/engines/separable.cl. As a kernel's arguments, the
/// weights are operands that a GPU need not load.
struct PassArgument {
  static constexpr std::size_t weight_bytes = 400;

  /// Without tiles, it is for the kernel of long windows and has no weights.
  explicit PassArgument(const SeparablePass& pass);
  PassArgument(const SeparablePass& pass,
               const std::array<std::size_t, SeparablePass::slots>& tiles);

  std::array<cl_long, SeparablePass::slots> length{};
  cl_long batch;
  std::array<cl_int, SeparablePass::slots> tile{};
  std::array<cl_int, SeparablePass::slots> border{};
  std::array<std::byte, weight_bytes> weights{};
};

/// For kernels that unroll their windows: BEFORE_X, SIZE_X, WEIGHTS_X and so on, and HEADROOM.
void add_window_defines(const SeparablePass& pass, Defines& defines);

/// What kernels/engines/long_window.cl reads as `weights`. After a window's weights come their
/// running totals, from 0. A box has one weight, a power of two that keeps its sum from
/// overflowing.
NDArray weight_table(const AxisWindow& window, DType dtype);

/// The longest window whose sums stay accurate without keeping their rounding errors.
constexpr std::size_t max_tiled_window = 1023;

/// One of the engine's kernels.
struct SeparableKernel {
  /// Whether it does the pass well.
  bool (*suits)(const CLapp& app, const SeparablePass& pass);
  detail::PreparedPass (*make)(const CLapp& app, const SeparablePass& pass,
                               const detail::Hooks& hooks);
  /// Whether it is compiled for the windows' sizes.
  bool is_unrolled = false;
};

/// For short windows on up to four axes.
extern const SeparableKernel cpu_tiles_kernel;
extern const SeparableKernel gpu_tiles_kernel;
/// For long windows on up to two axes, and on one.
extern const SeparableKernel cpu_planes_kernel;
extern const SeparableKernel gpu_lines_kernel;
/// For one window of any length.
extern const SeparableKernel longest_kernel;

/// Whether the windows are short enough for the kernels that unroll them.
bool can_unroll(const SeparablePass& pass, std::size_t longest);

/// A pass with one window, on X or T, as one on T.
SeparablePass along_t(SeparablePass pass);

}  // namespace ndcl
