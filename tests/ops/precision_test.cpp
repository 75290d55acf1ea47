// Kernels that change their precision to suit the values, in the shapes for both kinds of device.

#include <cmath>

#include "ndcl/ndcl.hpp"
#include "support/arrays.hpp"
#include "support/catch.hpp"
#include "support/devices.hpp"

using namespace ndcl;
using namespace ndcl::test;

namespace {

/// Noise of the level 1 under an offset and three components of this size.
NDArray noisy_series(std::size_t frames, double offset, double signal) {
  Random random(4);
  std::normal_distribution<double> normal;
  NDArray series({5, 5, 4, frames}, DType::float32);
  const auto values = series.overwrite<float>();
  const std::size_t voxels = values.size() / frames;
  std::vector<double> shares(3 * voxels);
  for (double& share : shares) share = signal * normal(random);
  for (std::size_t i = 0; i < values.size(); ++i) {
    double value = offset + normal(random);
    for (std::size_t k = 0; k < 3; ++k) {
      const std::size_t phase = (k + 1) * (i / voxels);
      value += shares[3 * (i % voxels) + k] * std::sin(static_cast<double>(phase));
    }
    values[i] = static_cast<float>(value);
  }
  return series;
}

double noise_found(const CLapp& app, NDArray series, int size) {
  const Results results = Mppca({.size = size}).run(app, XData(std::move(series)), {}, {"noise"});
  return Reduce({Reduction::median}).run(app, results.named.at("noise").array()).read<float>()[0];
}

}  // namespace

TEST_CASE("a GPU finds weak noise, under an offset even without doubles") {
  Device single = test_device(Treat::as_gpu);
  single.has_double = false;
  const CLapp without(single, {.cache_folder = ""});
  for (const int size : {3, 5}) {
    CHECK(std::abs(noise_found(without, noisy_series(40, 1e5, 5), size) - 1) < 0.1);
    CHECK(std::abs(noise_found(test_app(Treat::as_gpu), noisy_series(40, 0, 1e4), size) - 1) < 0.1);
  }
  CHECK_REFUSED(noise_found(without, noisy_series(40, 0, 1e4), 3), PrecisionError, "too weak");
}

TEST_CASE("a point on the edge is inside, with doubles or without") {
  const CLapp& app = test_app(GENERATE(Treat::as_gpu, Treat::as_small));
  NDArray ones({64, 31}, DType::float32);
  ones.fill(1.0F);
  const Warp shear(
      {.transforms = {1, -2.1, 0, 0, 1, 0, 0, 0, 1}, .shape = {128, 31}, .fill = -1.0});
  const auto sheared = shear.run(app, ones).read<float>();
  for (const int row : {10, 20, 30}) {
    const int first = 21 * row / 10;
    CHECK(sheared(first - 1, row) == -1);
    CHECK(sheared(first, row) > 0.999F);
    CHECK(sheared(first + 63, row) > 0.999F);
    CHECK(sheared(first + 64, row) == -1);
  }
}
