#include "engines/separable_pass.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include <numeric>
#include <utility>
#include "process/long_launch.hpp"
#include "process/machine.hpp"
#include "process/vector.hpp"

namespace ndcl {

using detail::flag;

bool SeparablePass::has_border(Border border) const {
  return std::ranges::any_of(
      window, [=](const AxisWindow& own) { return own.filters() && own.border == border; });
}

std::size_t SeparablePass::channels() const {
  return channels_of(dtype) * (counts() ? 2 : 1);
}

std::size_t SeparablePass::cpu_elements(const CLapp& app, std::size_t vector_bytes) const {
  const std::size_t plain =
      std::clamp<std::size_t>(vector_bytes / value_bytes(), 1, max_lanes / channels());
  const std::size_t wide = wide_elements(app, value_bytes(), vector_bytes);
  return is_extreme() && length[X] >= 2 * wide ? wide : plain;
}

std::size_t SeparablePass::longest_window() const {
  return std::ranges::max_element(window, {}, &AxisWindow::size)->size();
}

double SeparablePass::operations() const {
  return static_cast<double>(length[X] * length[Y] * length[Z] * length[T] * batch) *
         static_cast<double>(longest_window()) * operations_of(dtype);
}

std::size_t SeparablePass::tuned(const CLapp& app, const std::string& name,
                                 std::size_t fallback) const {
  return ndcl::tuned(
      app,
      fmt::format("separable.{}/{}x{}x{}x{}/{}", name, window[X].size(), window[Y].size(),
                  window[Z].size(), window[T].size(), value_bytes()),
      fallback);
}

Defines SeparablePass::defines(const CLapp& app, std::size_t elements) const {
  Defines defines = vector_defines(real_of(dtype), channels(), elements);
  defines.insert({{"WEIGHTED", flag(is_weighted())},
                  {"WEIGHT_BYTES", std::to_string(PassArgument::weight_bytes)},
                  {"COUNTS", flag(counts())},
                  {"ADDS_COUNT", flag(adds_count)},
                  {"DIVIDES_BY_COUNT", flag(divides_by_count)},
                  {"AVERAGES", flag(averages)}});
  if (is_extreme()) defines.merge(extreme_defines(app, dtype, rule == WindowRule::max, omits_nan));
  return defines;
}

PassArgument::PassArgument(const SeparablePass& pass) : batch(static_cast<cl_long>(pass.batch)) {
  for (std::size_t slot = 0; slot < SeparablePass::slots; ++slot) {
    length.at(slot) = static_cast<cl_long>(pass.length.at(slot));
    border.at(slot) = static_cast<cl_int>(pass.window.at(slot).border);
  }
}

PassArgument::PassArgument(const SeparablePass& pass,
                           const std::array<std::size_t, SeparablePass::slots>& tiles)
    : PassArgument(pass) {
  std::vector<double> all;
  for (std::size_t slot = 0; slot < SeparablePass::slots; ++slot) {
    tile.at(slot) = static_cast<cl_int>(tiles.at(slot));
    const AxisWindow& window = pass.window.at(slot);
    if (window.filters()) all.insert(all.end(), window.weights.begin(), window.weights.end());
  }
  std::ranges::copy(table_of(all, pass.dtype).read<std::byte>(), weights.begin());
}

bool can_unroll(const SeparablePass& pass, std::size_t longest) {
  std::size_t taps = 0;
  for (const AxisWindow& window : pass.window) {
    if (window.filters()) taps += window.weights.size();
  }
  return pass.longest_window() <= longest &&
         taps * size_of(real_of(pass.dtype)) <= PassArgument::weight_bytes;
}

SeparablePass along_t(SeparablePass pass) {
  using Slot = SeparablePass::Slot;
  if (pass.window[Slot::X].filters()) {
    pass.batch *= pass.length[Slot::T];
    pass.length[Slot::T] = std::exchange(pass.length[Slot::X], 1);
    pass.window[Slot::T] = std::exchange(pass.window[Slot::X], {});
  }
  return pass;
}

NDArray weight_table(const AxisWindow& window, DType dtype) {
  if (window.weights.empty())
    return table_of(std::array{1 / static_cast<double>(std::bit_ceil(window.size()))}, dtype);
  std::vector<double> table = window.weights;
  table.push_back(0);
  std::partial_sum(window.weights.begin(), window.weights.end(), std::back_inserter(table));
  return table_of(table, dtype);
}

void add_window_defines(const SeparablePass& pass, Defines& defines) {
  std::size_t volume = 1;
  std::size_t taps = 0;
  for (std::size_t slot = 0; slot < SeparablePass::slots; ++slot) {
    const AxisWindow& window = pass.window.at(slot);
    defines.emplace(fmt::format("BEFORE_{}", "XYZT"[slot]), std::to_string(window.before));
    defines.emplace(fmt::format("SIZE_{}", "XYZT"[slot]), std::to_string(window.size()));
    defines.emplace(fmt::format("WEIGHTS_{}", "XYZT"[slot]), std::to_string(taps));
    volume *= window.size();
    if (window.filters()) taps += window.weights.size();
  }
  defines.emplace("HEADROOM",
                  std::to_string(pass.rule == WindowRule::mean ? std::bit_ceil(volume) : 1));
}

}  // namespace ndcl
