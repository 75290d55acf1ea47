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

/// The floating type in which values of two types are combined.
inline DType common_type(DType first, DType second) {
  const bool is_double = real_of(averaging_type(first)) == DType::float64 ||
                         real_of(averaging_type(second)) == DType::float64;
  const DType real = is_double ? DType::float64 : DType::float32;
  return is_complex(first) || is_complex(second) ? complex_type(real) : real;
}

}  // namespace ndcl
