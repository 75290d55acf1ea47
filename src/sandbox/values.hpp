#pragma once

#include <cstddef>
#include <string>
#include <variant>
#include <vector>

#include "runtime/signature.hpp"
#include "sandbox/expression.hpp"

namespace ndcl::detail {

/// A place in `BoundCall::arrays`.
struct ArrayIndex {
  std::size_t index;
};

struct Scalar {
  DType dtype;
  WideReal value;
};

struct SamplerSettings {
  bool is_normalized = false;
  cl_addressing_mode addressing = CL_ADDRESS_CLAMP_TO_EDGE;
  cl_filter_mode filter = CL_FILTER_NEAREST;
};

/// An argument, ready for any device. A vector or a struct is its bytes.
using BoundValue = std::variant<Shape, ArrayIndex, Scalar, std::vector<std::byte>, SamplerSettings,
                                cl::LocalSpaceArg>;

/// A scalar, or a vector from one number or one for each lane. Throws UsageError if they do not
/// fit.
BoundValue bind_numbers(const KernelParameter& parameter, const std::vector<Number>& numbers);

/// From words such as linear,repeat,normalized. Throws UsageError.
SamplerSettings parse_sampler(const std::string& text);

}  // namespace ndcl::detail
