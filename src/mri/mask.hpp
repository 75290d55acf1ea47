#pragma once

#include "ndcl/data/ndarray.hpp"

namespace ndcl::detail {

/// A bool array with the length 1 on each axis along which it does not vary.
NDArray compact_mask(const NDArray& mask);

/// The index in an array that has the length 1 on some axes of a larger one.
inline std::size_t broadcast_index(const Shape& shape, const Shape& larger, std::size_t index) {
  std::size_t own = 0;
  for (std::size_t axis = 0, stride = 1; index > 0;
       stride *= shape[axis], index /= larger[axis++]) {
    if (shape[axis] > 1) own += index % larger[axis] * stride;
  }
  return own;
}

}  // namespace ndcl::detail
