#pragma once

#include <cstddef>
#include <vector>

namespace ndcl::detail {

/// In falling order, each as often as it divides.
std::vector<std::size_t> prime_factors(std::size_t number);

/// Few factors of about one size, in falling order. Only a prime may be above `limit`.
std::vector<std::size_t> even_factors(std::size_t number, std::size_t limit);

/// The least number from `least` on whose prime factors are 2, 3 and 5.
std::size_t smooth_length(std::size_t least);

}  // namespace ndcl::detail
