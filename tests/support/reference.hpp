#pragma once

#include <string>
#include <vector>

#include "ndcl/ops/mean.hpp"
#include "support/arrays.hpp"

// Filters by their definition: every element of every window, in extended precision. This shares no
// code with the library, and nothing here is separable.

#define CHECK_CLOSE(result, expected) \
  CHECK(::ndcl::test::first_mismatch(result, expected) == std::string())

namespace ndcl::test {

struct Expected {
  std::vector<Wide> values;
  /// The largest finite magnitude in each window, which errors are measured against.
  std::vector<long double> scales;
};

Expected reference_mean(const NDArray& input, const MeanOptions& options);

/// Empty if `result` is within 1e-6 (single precision) or 1e-14 of the scales, and has the same
/// NaNs and infinities; or else the first element that is not.
std::string first_mismatch(const NDArray& result, const Expected& expected);

}  // namespace ndcl::test
