#include "fft/factors.hpp"

#include <algorithm>
#include <bit>

#include "core/arithmetic.hpp"

namespace ndcl::detail {

std::vector<std::size_t> prime_factors(std::size_t number) {
  std::vector<std::size_t> primes;
  for (std::size_t prime = 2; prime * prime <= number; ++prime) {
    for (; number % prime == 0; number /= prime) primes.push_back(prime);
  }
  if (number > 1) primes.push_back(number);
  std::ranges::reverse(primes);
  return primes;
}

std::vector<std::size_t> even_factors(std::size_t number, std::size_t limit) {
  const std::vector<std::size_t> primes = prime_factors(number);
  const auto is_allowed = [&](std::size_t factor) {
    return factor <= limit || std::ranges::count(primes, factor) > 0;
  };
  for (std::size_t count = 1;; ++count) {
    std::vector<std::size_t> factors(count, 1);
    for (const std::size_t prime : primes) *std::ranges::min_element(factors) *= prime;
    std::ranges::sort(factors, std::greater());
    if (std::ranges::all_of(factors, is_allowed)) return factors;
  }
}

std::size_t smooth_length(std::size_t least) {
  std::size_t best = std::bit_ceil(least);
  for (std::size_t fives = 1; fives < best; fives *= 5) {
    for (std::size_t odd = fives; odd < best; odd *= 3)
      best = std::min(best, odd * std::bit_ceil(divide_up(least, odd)));
  }
  return best;
}

}  // namespace ndcl::detail
