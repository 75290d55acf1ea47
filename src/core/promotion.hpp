#pragma once

#include "ndcl/core/dtype.hpp"

namespace ndcl {

/// Real or complex.
constexpr bool is_floating(DType dtype) {
  return dtype != DType::boolean && !is_integer(dtype);
}

/// The floating type in which values of a type are averaged.
inline DType averaging_type(DType dtype) {
  if (is_floating(dtype)) return dtype;
  return size_of(dtype) <= 2 ? DType::float32 : DType::float64;
}

/// The complex type that holds a type's averages.
inline DType complex_type(DType dtype) {
  return real_of(averaging_type(dtype)) == DType::float32 ? DType::complex64 : DType::complex128;
}

}  // namespace ndcl
