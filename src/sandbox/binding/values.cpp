#include "sandbox/binding/values.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <cstring>
#include <limits>

#include <Eigen/Core>
#include <algorithm>
#include "core/text.hpp"
#include "ndcl/core/error.hpp"
#include "ndcl/core/parameters.hpp"

namespace ndcl::detail {
namespace {

template <class T>
bool fits(WideReal value) {
  using Range = std::numeric_limits<T>;
  const bool in_range = value >= Range::lowest() && value <= Range::max();
  return std::is_integral_v<T> ? in_range && value == floor(value)
                               : in_range || !std::isfinite(value.rounded());
}

std::uint16_t half_bits(float value) {
  return Eigen::numext::bit_cast<std::uint16_t>(Eigen::half(value));
}

float half_value(std::uint16_t bits) {
  return static_cast<float>(Eigen::numext::bit_cast<Eigen::half>(bits));
}

}  // namespace

std::vector<std::byte> bytes_of(const std::string& name, const NumberType& type,
                                const std::vector<Number>& numbers, std::size_t count) {
  const std::size_t wanted = count * type.lanes;
  if (numbers.size() != 1 && numbers.size() != wanted) {
    throw UsageError(fmt::format("{} takes {}, not {}", name,
                                 wanted == 1 ? "one number" : fmt::format("{} numbers", wanted),
                                 numbers.size()));
  }
  std::vector<std::byte> bytes(count * type.bytes());
  dispatch(type.component, [&]<class T>(T /*unused*/) {
    if constexpr (std::is_arithmetic_v<T>) {
      for (std::size_t i = 0; i < wanted; ++i) {
        const WideReal value = numbers[numbers.size() == 1 ? 0 : i].value;
        const std::uint16_t half = half_bits(static_cast<float>(value.rounded()));
        const bool overflows = std::isinf(half_value(half)) && std::isfinite(value.rounded());
        if (!fits<T>(value) || (type.is_half && overflows)) {
          throw UsageError(fmt::format("{} is of the type {}, which cannot hold {}", name,
                                       type.is_half ? "half" : opencl_type(type.component),
                                       value.rounded()));
        }
        const auto converted = value.as<T>();
        std::memcpy(&bytes[i / type.lanes * type.bytes() + i % type.lanes * type.lane_bytes()],
                    type.is_half ? static_cast<const void*>(&half) : &converted, type.lane_bytes());
      }
    }
  });
  return bytes;
}

NDArray to_half(const NDArray& values) {
  NDArray bits(values.shape(), DType::uint16);
  std::ranges::transform(values.read<float>(), bits.overwrite<std::uint16_t>().begin(), half_bits);
  return bits;
}

NDArray from_half(const NDArray& bits) {
  NDArray values(bits.shape(), DType::float32);
  std::ranges::transform(bits.read<std::uint16_t>(), values.overwrite<float>().begin(), half_value);
  return values;
}

SamplerSettings parse_sampler(const std::string& text) {
  // The addressing modes are in the order of their constants.
  constexpr std::array<std::string_view, 8> words{"none",   "clamp_to_edge",   "clamp",
                                                  "repeat", "mirrored_repeat", "nearest",
                                                  "linear", "normalized"};
  SamplerSettings settings;
  for (const std::string_view given : split(text, ',')) {
    const std::size_t index = parse_choice(given, words);
    if (words.at(index) == "normalized") {
      settings.is_normalized = true;
    } else if (words.at(index) == "nearest" || words.at(index) == "linear") {
      settings.filter = words.at(index) == "linear" ? CL_FILTER_LINEAR : CL_FILTER_NEAREST;
    } else {
      settings.addressing = static_cast<cl_addressing_mode>(CL_ADDRESS_NONE + index);
    }
  }
  if (settings.addressing >= CL_ADDRESS_REPEAT && !settings.is_normalized)
    throw UsageError("a sampler that repeats must also be normalized");
  return settings;
}

}  // namespace ndcl::detail
