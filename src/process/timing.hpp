#pragma once

#include <functional>

#include "ndcl/data/ndarray.hpp"
#include "ndcl/runtime/clapp.hpp"

// For benchmarks. The CLapp must have been opened with `profile`.

namespace ndcl {

/// The median, after a warm-up, of the device's time from the first command of `work` to its last.
double median_seconds(const CLapp& app, const std::function<void()>& work);

/// The median time of the fastest of several ways to copy `array` on the device.
double fastest_copy_seconds(const CLapp& app, const NDArray& array);

/// Seeded values that are uniform in [0, 1), or in [0, 100) for integers.
NDArray benchmark_array(const ArraySpec& spec);

}  // namespace ndcl
