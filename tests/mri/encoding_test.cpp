#include <numbers>

#include "mri/mask.hpp"
#include "ndcl/ndcl.hpp"
#include "runtime/pocl_cache.hpp"
#include "support/arrays.hpp"
#include "support/catch.hpp"
#include "support/devices.hpp"
#include "support/drawing.hpp"

using namespace ndcl;
using namespace ndcl::test;
using detail::broadcast_index;

namespace {

using Complex = std::complex<double>;

/// The centred unitary transform along an axis, by its definition.
void transform(std::vector<Complex>& values, const Shape& shape, std::size_t axis) {
  const std::size_t n = shape[axis];
  const std::size_t stride = shape.stride(axis);
  std::vector<Complex> roots(n);
  for (std::size_t i = 0; i < n; ++i)
    roots[i] = std::polar(1 / std::sqrt(n), -2 * std::numbers::pi * double(i) / double(n));
  const std::vector<Complex> before = values;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::size_t k = i / stride % n;
    values[i] = 0;
    for (std::size_t j = 0; j < n; ++j)
      values[i] += before[i + (j - k) * stride] * roots[(j + n - n / 2) * (k + n - n / 2) % n];
  }
}

std::vector<Complex> encoded(const Shape& kspace, const NDArray& image, const NDArray& maps,
                             const NDArray& mask) {
  const std::vector<Wide> pixels = widened(image);
  const std::vector<Wide> shares = widened(maps);
  const Shape all = kspace.with(4, maps.shape()[4]);
  std::vector<Complex> values(kspace.count());
  for (std::size_t i = 0; i < all.count(); ++i) {
    values[broadcast_index(kspace, all, i)] +=
        Complex(pixels[broadcast_index(image.shape(), all, i)] *
                shares[broadcast_index(maps.shape(), all, i)]);
  }
  for (std::size_t axis = 0; axis < 3; ++axis) transform(values, kspace, axis);
  const auto kept = mask.read<bool>();
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] *= kept[broadcast_index(mask.shape(), kspace, i)] ? 1 : 0;
  return values;
}

struct Case {
  Shape kspace;
  Shape maps;
  Shape mask;
  DType dtype = DType::complex64;
};

void check_encoding(const CLapp& app, const Case& one) {
  INFO(one.kspace << " with the maps " << one.maps << " and the mask " << one.mask);
  Random random(one.kspace.count());
  const auto maps = std::make_shared<NDArray>(random_array(random, one.maps, one.dtype));
  NDArray mask(one.mask, DType::boolean);
  for (bool& kept : mask.overwrite<bool>()) kept = mask.count() == 1 || pick(random, 0, 1) == 0;
  mask.update<bool>()[0] = true;
  Encoding encoding(app, one.kspace, maps, mask);

  const NDArray image = random_array(random, encoding.input().shape, one.dtype);
  NDArray samples(encoding.output());
  encoding.forward(image, samples);
  const std::vector<Complex> expected = encoded(one.kspace, image, *maps, mask);
  const std::vector<Wide> got = widened(samples);
  double error = 0;
  double norm = 0;
  for (std::size_t i = 0; i < got.size(); ++i) {
    error += std::norm(Complex(got[i]) - expected[i]);
    norm += std::norm(expected[i]);
  }
  const double tolerance = one.dtype == DType::complex64 ? 1e-5 : 1e-13;
  CHECK(std::sqrt(error / norm) < tolerance);
  CHECK(adjoint_error(encoding) < 10 * tolerance);
}

}  // namespace

TEST_CASE("the encoding is its definition, and its adjoint and normal are true") {
  const Treat treat = GENERATE(Treat::as_cpu, Treat::as_gpu);
  INFO(treat);
  for (const Case& one :
       std::vector<Case>{// A line mask for each frame; an odd length, and a tile that is not full.
                         {{21, 30, 1, 3, 1, 2}, {21, 30, 1, 3}, {1, 30, 1, 1, 1, 2}},
                         // A mask of points, two sets, and maps for each slice.
                         {{38, 17, 1, 2, 1, 2, 2}, {38, 17, 1, 2, 2, 1, 2}, {38, 17}},
                         {{5, 6, 7, 2}, {5, 6, 7, 2}, {1, 6, 7}, DType::complex128},
                         // Three stages, along lines that are contiguous.
                         {{450, 1, 1, 2, 1, 3}, {450, 1, 1, 2}, {450, 1, 1, 1, 1, 3}}}) {
    check_encoding(test_app(treat), one);
  }
}

TEST_CASE("the encoding takes a large prime, and a mask that is true everywhere") {
  // A CPU's own kernel takes the first two, with twiddles between the primes of the second.
  for (const std::size_t n : {37, 2 * 11 * 13, 263})
    check_encoding(test_app(), {{4, n, 1, 2}, {4, n, 1, 2}, {1, n}});
  check_encoding(test_app(), {{6, 4, 1, 2}, {6, 4, 1, 2}, {1}});
}

TEST_CASE("the encoding at the sizes of real scans") {
  for (const std::size_t n : {95, 128, 160, 230, 256, 320, 384, 512, 640, 1024}) {
    const DType dtype = n % 5 == 0 ? DType::complex128 : DType::complex64;
    check_encoding(test_app(), {{5, n, 1, 2}, {5, n, 1, 2}, {1, n}});
    if (n % 3 == 2) check_encoding(test_app(), {{n, 6, 1, 2}, {n, 6, 1, 2}, {n, 6}, dtype});
  }
}

TEST_CASE("PoCL has one program for every length, mask and number of coils") {
  const CLapp& app = test_app();
  if (!detail::pocl::drives(app.device().platform)) return;
  check_encoding(app, {{8, 8, 1, 2}, {8, 8, 1, 2}, {1, 8}});
  const std::size_t before = app.counters().compilations;
  for (std::size_t n = 1; n <= 70; ++n) {
    const Shape kspace{n, 71 - n, 1, 1 + n % 3};
    check_encoding(app, {kspace, kspace.with(4, 1 + n % 4), {n % 2 == 0 ? n : 1, 71 - n}});
  }
  CHECK(app.counters().compilations == before);
  // Four sets of the longest lines fill the most of a stack.
  check_encoding(app, {{2, 2048, 1, 1}, {2, 2048, 1, 1, 4}, {1, 2048}});
}

TEST_CASE("the encoding of any size", "[drawn]") {
  const Treat treat = GENERATE(Treat::as_cpu, Treat::as_gpu);
  INFO(treat);
  Random random = random_for("encoding");
  const std::size_t length = pick_length(random, 1200);
  const Shape volume =
      Shape{pick_length(random, 20), pick_length(random, 12), pick_length(random, 3)}.with(
          pick(random, 0, 2), length);
  const Shape kspace = volume.with(3, pick(random, 1, 3));
  check_encoding(test_app(treat), {kspace, kspace, broadcast_shape(random, volume),
                                   pick_from(random, {DType::complex64, DType::complex128})});
}

TEST_CASE("an encoding refuses arrays that do not fit") {
  const auto maps = std::make_shared<NDArray>(Shape{8, 8, 1, 2}, DType::complex64);
  const NDArray mask({8}, DType::boolean);
  CHECK_REFUSED(Encoding(test_app(), {8, 8, 1, 3}, maps, mask), UsageError, "8x8x1x2", "8x8x1x3");
  CHECK_REFUSED(Encoding(test_app(), {8, 8, 1, 2}, maps, NDArray({7}, DType::boolean)), UsageError,
                "mask (7 bool)");
  Encoding encoding(test_app(), {8, 8, 1, 2}, maps, mask);
  NDArray image(encoding.input());
  CHECK_REFUSED(encoding.forward(image, image), UsageError, "maps 8x8");
  CHECK_REFUSED(encoding.normal(image, image), UsageError, "its own input");
}
