#include "ops/separable_pass.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "process/machine.hpp"
#include "runtime/signature.hpp"

namespace ndcl {

std::size_t SeparablePass::channels() const {
  return (is_complex(dtype) ? 2U : 1U) * (counts ? 2U : 1U);
}

std::size_t SeparablePass::cpu_elements() const {
  return std::min(max_lanes / channels(), cpu_vector_bytes / value_bytes());
}

Defines SeparablePass::defines(std::size_t elements) const {
  const auto flag = [](bool value) { return value ? "1" : "0"; };
  return {{"REAL", opencl_type(real_of(dtype))},
          {"REAL_MAX", real_of(dtype) == DType::float32 ? "FLT_MAX" : "DBL_MAX"},
          {"LANES", std::to_string(channels() * elements)},
          {"CHANNELS", std::to_string(channels())},
          {"COUNTS", flag(counts)},
          {"ADDS_COUNT", flag(adds_count)},
          {"DIVIDES_BY_COUNT", flag(divides_by_count)},
          {"AVERAGES", flag(averages)}};
}

PassArgument::PassArgument(const SeparablePass& pass,
                           const std::array<std::size_t, SeparablePass::slots>& tiles)
    : batch(static_cast<cl_long>(pass.batch)) {
  for (std::size_t slot = 0; slot < SeparablePass::slots; ++slot) {
    length.at(slot) = static_cast<cl_long>(pass.length.at(slot));
    tile.at(slot) = static_cast<cl_int>(tiles.at(slot));
    border.at(slot) = static_cast<cl_int>(pass.window.at(slot).border);
  }
}

void add_window_defines(const SeparablePass& pass, Defines& defines) {
  std::size_t volume = 1;
  for (std::size_t slot = 0; slot < SeparablePass::slots; ++slot) {
    const AxisWindow& window = pass.window.at(slot);
    defines[fmt::format("BEFORE_{}", "XYZT"[slot])] = std::to_string(window.before);
    defines[fmt::format("SIZE_{}", "XYZT"[slot])] = std::to_string(window.size());
    volume *= window.size();
  }
  defines["HEADROOM"] = std::to_string(std::bit_ceil(volume));
}

}  // namespace ndcl
