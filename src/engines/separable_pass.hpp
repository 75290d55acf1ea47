#pragma once

#include <array>
#include <vector>

#include "engines/separable.hpp"
#include "process/hooked_kernel.hpp"

namespace ndcl {

/// One pass of a separable filter. It sees the array as four axes and a batch: kernels take X in
/// vectors, Y and Z in tiles, and march along T. An unused axis has the length 1.
struct SeparablePass {
  enum Slot { X, Y, Z, T, slots };

  std::array<std::size_t, slots> length{1, 1, 1, 1};
  std::array<AxisWindow, slots> window{};
  std::size_t batch = 1;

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
  /// Values in one of a CPU's vectors.
  [[nodiscard]] std::size_t cpu_elements() const;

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

/// Each kind of kernel says which passes it does well, and makes them.
bool suits_cpu(const CLapp& app, const SeparablePass& given);
bool suits_gpu(const CLapp& app, const SeparablePass& pass);
detail::PreparedPass make_cpu_pass(const CLapp& app, const SeparablePass& given,
                                   const detail::Hooks& hooks);
detail::PreparedPass make_gpu_pass(const CLapp& app, const SeparablePass& pass,
                                   const detail::Hooks& hooks);

/// For one window of any length, on X or T.
detail::PreparedPass make_long_pass(const CLapp& app, const SeparablePass& given,
                                    const detail::Hooks& hooks);

}  // namespace ndcl
