#include "sandbox/values.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <cstring>
#include <limits>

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

}  // namespace

BoundValue bind_numbers(const KernelParameter& parameter, const std::vector<Number>& numbers) {
  const std::string& name = parameter.declared.name;
  const DType dtype = parameter.component.value();
  const std::size_t lanes = parameter.lanes;
  const std::size_t wanted = lanes == 4 && parameter.declared.type_name.ends_with('3') ? 3 : lanes;
  if (numbers.size() != 1 && numbers.size() != wanted) {
    throw UsageError(fmt::format("{} takes {}, not {}", name,
                                 lanes == 1 ? "one number" : fmt::format("{} numbers", wanted),
                                 numbers.size()));
  }
  std::vector<std::byte> bytes(lanes * size_of(dtype));
  dispatch(dtype, [&]<class T>(T /*unused*/) {
    if constexpr (std::is_arithmetic_v<T>) {
      for (std::size_t lane = 0; lane < wanted; ++lane) {
        const WideReal value = numbers[numbers.size() == 1 ? 0 : lane].value;
        if (!fits<T>(value)) {
          throw UsageError(fmt::format("{} is of the type {}, which cannot hold {}", name,
                                       opencl_type(dtype), value.rounded()));
        }
        const auto converted = value.as<T>();
        std::memcpy(&bytes[lane * sizeof(T)], &converted, sizeof(T));
      }
    }
  });
  return lanes == 1 ? BoundValue(Scalar{dtype, numbers.front().value}) : bytes;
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
