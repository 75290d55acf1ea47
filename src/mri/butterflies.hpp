#pragma once

#include <cstddef>
#include <optional>
#include <string>

namespace ndcl::detail {

/// The stages of a transform, as in kernels/mri/lines.cl.
struct Radices {
  std::size_t first = 1;
  std::size_t middle = 1;
  std::size_t last = 1;
};

/// Two stages if neither needs a radix above `preferred`, or else three. Unset for a length with a
/// prime factor above 31, or above 2048.
std::optional<Radices> radices_for(std::size_t length, std::size_t preferred);

/// OpenCL C for `void dft_N(Complex* v)`, the transform of N values in place, for each radix.
std::string butterfly_source(const Radices& radices, bool is_double);

}  // namespace ndcl::detail
