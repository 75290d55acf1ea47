#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "ndcl/data/ndarray.hpp"
#include "ndcl/runtime/clapp.hpp"

// For benchmarks. The CLapp must have been opened with `profile`.

namespace ndcl {

using Work = std::function<void()>;

/// Median times on the device, after a warm-up. The works take turns, so that other load on the
/// machine slows them all alike. Beyond nine turns they go on until `enough_seconds` are spent.
std::vector<double> median_seconds(const CLapp& app, const std::vector<Work>& works,
                                   double enough_seconds = 0.2);

struct Timing {
  double seconds;
  /// Of the driver's own copy and a few copying kernels, the fastest.
  double copy_seconds;
};

/// Median times on the device, after a warm-up, of `work` and of a copy of `array`.
Timing time_beside_copy(const CLapp& app, const NDArray& array, const Work& work,
                        double enough_seconds = 0.2);

/// Seeded values that are uniform in [0, 1), or in [0, 100) for integers.
NDArray benchmark_array(const ArraySpec& spec, std::uint32_t seed = 0);

}  // namespace ndcl
