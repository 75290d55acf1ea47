// What can be learnt about an operator by applying it to random arrays.

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "data/host_cast.hpp"
#include "ndcl/solve/operator.hpp"
#include "ndcl/solve/vectors.hpp"
#include "solve/vector_kernels.hpp"

namespace ndcl {
namespace {

using Complex = std::complex<double>;

NDArray noise(const ArraySpec& spec, std::mt19937& random) {
  NDArray values(spec.shape, is_complex(spec.dtype) ? DType::complex128 : DType::float64);
  {
    const auto bytes = values.overwrite<std::byte>();
    std::generate_n(reinterpret_cast<double*>(bytes.data()), detail::reals_in(spec),
                    [&] { return std::ldexp(static_cast<double>(random()), -31) - 1; });
  }
  return cast_on_host(values, spec.dtype);
}

/// On the host and in double precision, so that it judges the device's work independently.
Complex dot(const NDArray& a, const NDArray& b) {
  const auto left = cast_on_host(a, DType::complex128).read<Complex>();
  const auto right = cast_on_host(b, DType::complex128).read<Complex>();
  return std::inner_product(left.begin(), left.end(), right.begin(), Complex{}, std::plus{},
                            [](Complex x, Complex y) { return std::conj(x) * y; });
}

/// Random arrays are nearly orthogonal, so the products are about this large.
double gap(const NDArray& ax, const NDArray& y, const NDArray& x, const NDArray& ay) {
  const auto usual = [](const NDArray& a, const NDArray& b) {
    return std::sqrt(std::abs(dot(a, a) * dot(b, b)) / static_cast<double>(a.count()));
  };
  const double difference = std::abs(dot(ax, y) - dot(x, ay));
  return difference == 0 ? 0 : difference / std::max(usual(ax, y), usual(x, ay));
}

}  // namespace

double adjoint_error(Operator& map) {
  std::mt19937 random;
  const NDArray x = noise(map.input(), random);
  const NDArray y = noise(map.output(), random);
  const NDArray z = noise(map.input(), random);
  NDArray forward_x(map.output());
  NDArray forward_z(map.output());
  NDArray adjoint_y(map.input());
  NDArray normal_z(map.input());
  map.forward(x, forward_x);
  map.forward(z, forward_z);
  map.adjoint(y, adjoint_y);
  map.normal(z, normal_z);
  return gap(forward_x, y, x, adjoint_y) + gap(forward_x, forward_z, x, normal_z);
}

double estimate_squared_norm(Operator& map, std::size_t iterations) {
  std::mt19937 random;
  NDArray x = noise(map.input(), random);
  NDArray next(map.input());
  Vectors vectors(map.app(), map.input());
  double norm = vectors.norm(x);
  for (std::size_t i = 0; i < std::max<std::size_t>(iterations, 1) && norm > 0; ++i) {
    vectors.scale(x, 1 / norm);
    map.normal(x, next);
    std::swap(x, next);
    norm = vectors.norm(x);
  }
  return norm;
}

}  // namespace ndcl
