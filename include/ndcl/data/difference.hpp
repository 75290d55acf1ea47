#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "ndcl/data/xdata.hpp"

#pragma GCC visibility push(default)
namespace ndcl {

/// An array's values where a reference has the same places, by the names of their axes and by their
/// orientations. Throws UsageError if they lie on different grids.
NDArray laid_out_like(const XData& array, const ArrayInfo& reference);

/// How an array differs from a reference of the same shape. Their types may differ.
struct Difference {
  /// `tolerance` is a share of the reference's largest finite magnitude. With `absolute` it is a
  /// share of each element's own, and a difference up to `absolute` is allowed too. NaN equals NaN.
  Difference(const NDArray& array, const NDArray& reference, double tolerance,
             std::optional<double> absolute = {});

  /// Elements beyond the tolerance.
  std::size_t count = 0;
  /// The largest difference in the tolerance's unit.
  double share = 0;
  /// That element in words, with its position and both values. Empty if all are equal.
  std::string worst;
};

}  // namespace ndcl
#pragma GCC visibility pop
