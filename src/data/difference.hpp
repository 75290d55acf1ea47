#pragma once

#include <complex>
#include <cstddef>

#include "ndcl/data/ndarray.hpp"

namespace ndcl {

/// How an array differs from a reference of the same shape. Their types may differ.
struct Difference {
  /// Wide enough for every 64-bit integer on x86 and Arm Linux.
  using Value = std::complex<long double>;

  /// `tolerance` is a share of the reference's largest finite magnitude. NaN equals NaN.
  Difference(const NDArray& array, const NDArray& reference, double tolerance);

  /// Elements beyond the tolerance.
  std::size_t count = 0;
  /// The largest difference, where it is, and the two values there.
  double largest = 0;
  std::size_t index = 0;
  Value value;
  Value expected;
  /// The reference's largest finite magnitude.
  double scale = 0;
};

}  // namespace ndcl
