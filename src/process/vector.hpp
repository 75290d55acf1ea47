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

/// The size of a CPU's own vectors. Kernels that keep many sums in registers use that.
std::size_t register_bytes(const CLapp& app);

/// The elements in a CPU's vector of that size. Only PoCL is known to take more than `max_lanes`,
/// and such vectors have operators but no functions.
std::size_t wide_elements(const CLapp& app, std::size_t element_bytes, std::size_t vector_bytes);

/// Whether a GPU finds the lesser of two pairs of that type at once.
bool compares_pairs(const CLapp& app, DType dtype);

/// For LESSER and GREATER in kernels/engines/extremes.cl, and for `extreme` there.
Defines comparing_defines(const CLapp& app, DType dtype);
Defines extreme_defines(const CLapp& app, DType dtype, bool is_maximum, bool omits_nan);

/// Scratch for each of some cores: at least that many components of `dtype`, one core after
/// another.
NDArray core_memory(DType dtype, std::size_t components, std::size_t cores);

/// Numbers for a kernel, in the type of one component of `dtype`.
NDArray table_of(std::span<const double> numbers, DType dtype);
NDArray int_table(std::vector<cl_int> numbers);

}  // namespace ndcl
