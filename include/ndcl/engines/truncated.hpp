#pragma once

#include <vector>

#include "ndcl/array/array.hpp"
#include "ndcl/core/border.hpp"

#pragma GCC visibility push(default)
namespace ndcl::detail {

/// For a front end with SciPy's integer results, which hang on the order of a sum as 0.999... and 1
/// do. It gives the weighted sums along an axis of a real array, of windows that start `before`
/// places early: as doubles with SciPy's bits, or without their fractions as int32. The result has
/// no geometry.
Array truncated_sums(const Array& x, std::size_t axis, const std::vector<double>& weights,
                     std::size_t before, Border border, double cval);

}  // namespace ndcl::detail
#pragma GCC visibility pop
