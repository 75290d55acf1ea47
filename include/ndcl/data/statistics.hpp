#pragma once

#include <cstddef>

#include "ndcl/data/ndarray.hpp"

#pragma GCC visibility push(default)
namespace ndcl {

/// Of an array's values, or of their magnitudes if they are complex. It needs no device.
struct Statistics {
  explicit Statistics(const NDArray& array);

  /// Of the finite ones; NaN if there are none.
  double min;
  double max;
  double mean;
  std::size_t nan_count = 0;
  std::size_t inf_count = 0;
};

}  // namespace ndcl
#pragma GCC visibility pop
