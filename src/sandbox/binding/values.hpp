#pragma once

#include <cstddef>
#include <string>
#include <variant>
#include <vector>

#include "sandbox/binding/interface.hpp"
#include "sandbox/expression.hpp"

namespace ndcl::detail {

/// A place in `BoundCall::arrays`.
struct ArrayIndex {
  std::size_t index;
};

struct SamplerSettings {
  bool is_normalized = false;
  cl_addressing_mode addressing = CL_ADDRESS_CLAMP_TO_EDGE;
  cl_filter_mode filter = CL_FILTER_NEAREST;
};

/// An argument, ready for any device. A number, a vector or a struct is its bytes.
using BoundValue = std::variant<Shape, ArrayIndex, std::vector<std::byte>, SamplerSettings,
                                cl::LocalSpaceArg, std::nullptr_t>;

/// The bytes of `count` scalars or vectors, from one number or from one for each lane. Throws
/// UsageError if they do not fit.
std::vector<std::byte> bytes_of(const std::string& name, const NumberType& type,
                                const std::vector<Number>& numbers, std::size_t count = 1);

/// Between float32 and the bits of half precision, as uint16.
NDArray to_half(const NDArray& values);
NDArray from_half(const NDArray& bits);

/// From words such as linear,repeat,normalized. Throws UsageError.
SamplerSettings parse_sampler(const std::string& text);

}  // namespace ndcl::detail
