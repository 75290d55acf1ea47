// The non-uniform transform against its defining sum.

#include <numbers>

#include "support/drawing.hpp"
#include "support/steps.hpp"

using namespace ndcl;
using namespace ndcl::test;

namespace {

/// Crowded at the centre, as real ones are.
NDArray random_trajectory(Random& random, const Shape& image, const Shape& shape) {
  NDArray trajectory(shape, DType::float64);
  std::uniform_real_distribution<double> even(-1, 1);
  for (std::size_t i = 0; double& value : trajectory.overwrite<double>())
    value = std::pow(even(random), 3) * static_cast<double>(image[i++ % shape[0]]) / 2;
  return trajectory;
}

std::vector<std::complex<double>> defining_sums(const NDArray& images, const NDArray& trajectory) {
  const std::size_t rank = trajectory.shape()[0];
  const Shape& shape = images.shape();
  const std::size_t size = shape.stride(rank);
  const std::size_t samples = trajectory.shape().stride(3) / rank;
  const std::size_t batch = shape.count() / size / trajectory.shape()[3];
  const std::vector<Wide> values = widened(images);
  const auto points = trajectory.read<double>();
  std::vector<std::complex<double>> sums(shape.count() / size * samples);
  for (std::size_t point = 0; point < points.size() / rank; ++point) {
    for (std::size_t place = 0; place < size; ++place) {
      double turns = 0;
      for (std::size_t axis = 0; axis < rank; ++axis) {
        const auto distance =
            static_cast<long>(place / shape.stride(axis) % shape[axis] - shape[axis] / 2);
        turns += points[point * rank + axis] * static_cast<double>(distance) /
                 static_cast<double>(shape[axis]);
      }
      const auto wave = std::polar(1 / std::sqrt(size), -2 * std::numbers::pi * turns);
      for (std::size_t image = point / samples * batch, end = image + batch; image < end; ++image)
        sums[image * samples + point % samples] +=
            wave * std::complex<double>(values[image * size + place]);
    }
  }
  return sums;
}

double relative_error(const NDArray& result, const std::vector<std::complex<double>>& expected) {
  double error = 0;
  double norm = 0;
  for (std::size_t i = 0; const Wide value : widened(result)) {
    error += std::norm(std::complex<double>(value) - expected.at(i));
    norm += std::norm(expected.at(i++));
  }
  return std::sqrt(error / norm);
}

}  // namespace

TEST_CASE("nufft is within its tolerance, has an exact adjoint, and repeats its bits") {
  const Treat treat = GENERATE(Treat::as_cpu, Treat::as_gpu);
  const auto [images, points, tolerance] = GENERATE(
      table<ArraySpec, Shape, double>({{{{37}, DType::complex128}, {1, 20'000, 1}, 1e-11},
                                       {{{21, 18, 9, 2}, DType::complex64}, {2, 40, 15, 2}, 1e-4},
                                       {{{9, 20, 5, 3}, DType::complex64}, {3, 25, 24}, 1e-2}}));
  INFO(images << ", " << treat);
  Random random = random_for("nufft");
  const CLapp& app = test_app(treat);
  const NDArray trajectory = random_trajectory(random, images.shape, points);
  const NDArray input = random_array(random, images.shape, images.dtype);
  Nufft::Options options{.trajectory = trajectory.clone(), .tolerance = tolerance};
  const NDArray samples = Nufft(options).run(app, input);
  CHECK(relative_error(samples, defining_sums(input, trajectory)) < tolerance);

  NufftOperator both(app, images, options);
  CHECK(adjoint_error(both) < (images.dtype == DType::complex64 ? 1e-5 : 1e-13));
  NDArray back(images);
  both.adjoint(samples, back);
  options.adjoint = true;
  options.shape.assign(images.shape.begin(), images.shape.begin() + points[0]);
  CHECK(identical(Nufft(options).run(app, samples), back));
}

TEST_CASE("nufft takes a new trajectory at each run, in any form and unit") {
  Random random(1);
  const CLapp& app = test_app();
  const NDArray input = random_array(random, {21, 21, 9}, DType::float32);
  const Nufft named({.trajectory = Operand::named("k"), .units = TrajectoryUnit::pixel});
  for (int run = 0; run < 2; ++run) {
    NDArray trajectory = random_trajectory(random, input.shape(), {2, 30, 4});
    const auto expected = defining_sums(input, trajectory);
    NDArray packed({30, 4}, DType::complex128);
    for (std::size_t i = 0; auto& value : packed.overwrite<std::complex<double>>()) {
      const auto points = trajectory.read<double>();
      value = std::complex(points[2 * i], points[2 * i + 1]) / 21.0;
      ++i;
    }
    CHECK(relative_error(named.run(app, input, {{"k", packed}}), expected) < 1e-4);
    trajectory.resize({3, 30, 4});
    CHECK(relative_error(Nufft({trajectory.clone()}).run(app, input), expected) < 1e-4);
  }
}

TEST_CASE("a wrong trajectory is refused with its shape or its range") {
  const CLapp& app = test_app();
  const NDArray image({8, 8, 3}, DType::complex64);
  const auto run = [&](const Shape& shape, double value) {
    NDArray trajectory(shape, DType::float64);
    trajectory.fill(value);
    return Nufft({std::move(trajectory)}).run(app, image);
  };
  CHECK_REFUSED(run({30, 2}, 1), UsageError, "30x2");
  CHECK_REFUSED(run({2, 30}, not_a_number), UsageError, "nan at (0,0)");
  CHECK_REFUSED(run({2, 30}, 9), UsageError, "reaches 9", "ends at 4");
  CHECK_REFUSED(run({2, 30, 1, 4}, 1), UsageError, "4 frames", "8x8x3");
  const Nufft adjoint(
      {.trajectory = NDArray({2, 5, 4}, DType::float32), .adjoint = true, .shape = {8, 8}});
  CHECK_REFUSED(adjoint.run(app, image), UsageError, "8x8x3", "5x4");
}
