#pragma once

#include <complex>
#include <span>
#include <vector>

#include "ndcl/data/ndarray.hpp"

// The constants that the kernels in kernels/fft/ read, worked out in double precision.

namespace ndcl::detail {

using Roots = std::vector<std::complex<double>>;

/// exp(-2 pi i step / steps).
std::complex<double> root_of_unity(std::size_t step, std::size_t steps);

/// For each stage, what turns the inputs of its butterflies but the first.
Roots stage_roots(std::span<const std::size_t> radices);

/// Root number e of `steps` is the product of two: those at the low `bits` bits of e, and at 2^bits
/// plus the rest.
Roots split_roots(std::size_t steps, int bits);

/// Bluestein's chirp, exp(-pi i j^2 / length). Between two products with it, a transform of any
/// length is a cyclic convolution with `chirp_filter`, of any size from twice the length less one.
Roots chirp(std::size_t length);
Roots chirp_filter(std::size_t length, std::size_t size);

NDArray roots_as(Roots roots, DType dtype);

}  // namespace ndcl::detail
