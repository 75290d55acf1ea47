#pragma once

#include <span>

#include "ndcl/data/ndarray.hpp"
#include "ndcl/runtime/clapp.hpp"

// The host's side of kernels/core/vector.cl.

namespace ndcl {

inline std::size_t channels_of(DType dtype) {
  return is_complex(dtype) ? 2 : 1;
}

/// For vectors of `elements` values, each of `channels` numbers of the type `real`.
Defines vector_defines(DType real, std::size_t channels, std::size_t elements);

inline Defines vector_defines(DType dtype, std::size_t elements) {
  return vector_defines(real_of(dtype), channels_of(dtype), elements);
}

/// For `extreme` in kernels/engines/extremes.cl.
Defines extreme_defines(const CLapp& app, DType dtype, bool is_maximum, bool omits_nan);

/// Numbers for a kernel, in the type of one component of `dtype`.
NDArray table_of(std::span<const double> numbers, DType dtype);

}  // namespace ndcl
