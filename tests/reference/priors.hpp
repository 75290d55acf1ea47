#pragma once

#include <vector>

#include "support/arrays.hpp"

// The priors' proximal steps, by other methods than the library's.

namespace ndcl::test {

/// The minimum of |u - x|^2 / 2 + weight * (the total variation of u), by the accelerated method of
/// Chambolle and Pock.
std::vector<Wide> least_variation(const NDArray& x, const std::vector<std::size_t>& axes,
                                  long double weight);

/// Shrinks the details of Daubechies' periodic wavelet of four taps by `threshold`. Each level
/// takes a bit from `shifts` for each of `axes`, which moves its grid there.
std::vector<Wide> shrink_details(const NDArray& x, const std::vector<std::size_t>& axes, int levels,
                                 unsigned shifts, long double threshold);

}  // namespace ndcl::test
