#pragma once

#include <cstddef>
#include <set>
#include <string>

namespace ndcl::detail {

/// A butterfly's code grows with the square of a prime radix.
constexpr std::size_t max_radix = 32;

/// OpenCL C for `void dft_N(Complex* v)`, the transform of N values in place, for each radix.
std::string butterfly_source(const std::set<std::size_t>& radices, bool is_double);

}  // namespace ndcl::detail
