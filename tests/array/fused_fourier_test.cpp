// Fourier transforms with other work in their kernels, against the defining sums.

#include <numbers>

#include "lines.hpp"
#include "runtime/runtime.hpp"
#include "support/catch.hpp"

using namespace ndcl;
using namespace ndcl::test;

namespace {

using Value = std::complex<double>;

/// With hooks on a CPU however small the arrays are.
CLapp fusing_app(Treat treat) {
  CLapp app(test_device(treat), {.cache_folder = ""});
  detail::Runtime::of(app)->tuning.set("fft.cpu.least_hooked", 0);
  return app;
}

/// An array on the host, with all its frequencies.
struct Direct {
  explicit Direct(const Array& array) : shape(array.shape()) {
    for (const Wide value : widened(array.values())) values.emplace_back(value);
  }

  /// The inverse has the sign 1, and divides.
  [[nodiscard]] Direct transformed(std::initializer_list<std::size_t> axes, double sign) const {
    Direct result = *this;
    for (const std::size_t axis : axes) {
      const auto length = static_cast<double>(shape[axis]);
      result.values = by_lines<Value>({shape, result.values}, axis, [&](std::vector<Value> line) {
        std::vector<Value> sums(line.size());
        for (std::size_t k = 0; k < line.size(); ++k) {
          for (std::size_t j = 0; j < line.size(); ++j) {
            sums[k] += line[j] * std::polar(sign > 0 ? 1 / length : 1,
                                            sign * 2 * std::numbers::pi * double(j * k) / length);
          }
        }
        return sums;
      });
    }
    return result;
  }

  /// The other is broadcast.
  [[nodiscard]] Direct with(const Direct& other, const auto& function) const {
    Direct result = *this;
    for (std::size_t i = 0; i < values.size(); ++i)
      result.values[i] = function(values[i], other.at(shape.position_of(i)));
    return result;
  }
  Direct operator*(const Direct& other) const { return with(other, std::multiplies()); }

  [[nodiscard]] Value at(const Position& position) const {
    std::size_t index = 0;
    for (std::size_t axis = 0; axis < shape.rank(); ++axis)
      index += position[axis] % shape[axis] * shape.stride(axis);
    return values[index];
  }

  Shape shape;
  std::vector<Value> values;
};

/// `found` may be only the start of each axis.
double error_of(const Array& found, const Direct& exact) {
  double error = 0;
  double size = 0;
  const Direct own(found);
  for (std::size_t i = 0; i < own.values.size(); ++i) {
    const Value wanted = exact.at(own.shape.position_of(i));
    error += std::norm(own.values[i] - wanted);
    size += std::norm(wanted);
  }
  return std::sqrt(error / size);
}

}  // namespace

TEST_CASE("real transforms meet round a product, and round work on their values") {
  const CLapp app = fusing_app(GENERATE(Treat::as_cpu, Treat::as_gpu));
  Random random(1);
  const Shape shape{40, 6, 16};
  const Array x(app, random_array(random, shape, DType::float32));
  const Array psf(app, random_array(random, shape, DType::float32));
  const Array data(app, random_array(random, shape, DType::uint8));
  const Array spectrum(app, rfftn(psf).values());
  const Array estimate = irfftn(rfftn(x) * spectrum) * data;
  const Array next = rfftn(estimate);
  CHECK(explain(std::array{estimate, next}).size() == 7);

  const Direct exact =
      (Direct(x).transformed({0, 1, 2}, -1) * Direct(psf).transformed({0, 1, 2}, -1))
          .transformed({0, 1, 2}, 1) *
      Direct(data);
  CHECK(error_of(next, exact.transformed({0, 1, 2}, -1)) < 1e-6);
  CHECK(error_of(estimate, exact) < 1e-6);
}

TEST_CASE("transforms cancel along the axes on which the factors between them are constant") {
  const CLapp app = fusing_app(GENERATE(Treat::as_cpu, Treat::as_gpu));
  Random random(2);
  const Array maps(app, random_array(random, {21, 24, 3}, DType::complex64));
  const Array mask(app, random_array(random, {1, 24, 1, 2}, DType::float32));
  const NDArray images = random_array(random, {21, 24, 1, 2}, DType::complex64);
  const Array coils = broadcast_to(maps, {21, 24, 3, 2});
  const auto normal = [&](const Array& image) {
    return conj(maps) * ifftn(fftn(maps * image, {0, 1}) * mask / 2, {0, 1});
  };
  const Array image(app, images);
  CHECK(explain(normal(image)).back().description.starts_with("multiply + fft along 1"));
  const Direct spectrum = (Direct(coils) * Direct(image)).transformed({0, 1}, -1);
  const Direct masked = spectrum.with(Direct(mask), [](Value a, Value b) { return a * b / 2.0; });
  CHECK(error_of(normal(image),
                 masked.transformed({0, 1}, 1).with(
                     Direct(maps), [](Value a, Value b) { return a * std::conj(b); })) < 1e-6);

  // A NaN then spoils only the values that depend on it.
  std::vector<std::complex<float>> spoiled = images.to_vector<std::complex<float>>();
  spoiled[5] = NAN;
  const NDArray result = normal(Array(app, NDArray(images.shape(), spoiled))).values();
  CHECK(std::ranges::count_if(widened(result), [](Wide z) { return std::isnan(z.real()); }) == 72);
}

TEST_CASE("transforms that cancel do not overflow before small factors") {
  const CLapp app = fusing_app(Treat::as_cpu);
  NDArray point({64, 2}, DType::complex64);
  point.update<std::complex<float>>()[3] = 0x1p126F;
  const Array faint = ifft(fft(Array(app, point), 0) * 0x1p-20F, 0);
  CHECK(faint.to_vector<std::complex<float>>()[3] == 0x1p106F);
}

TEST_CASE("real rows take a stage down the columns") {
  const CLapp app = fusing_app(Treat::as_gpu);
  Random random(5);
  // The second has a large prime, and fills only a part of its last tile.
  for (const ArraySpec& spec :
       {ArraySpec{{24, 32, 3}, DType::float32}, {{74, 36}, DType::float64}}) {
    INFO(spec);
    const double limit = spec.dtype == DType::float64 ? 1e-12 : 1e-6;
    const Array x(app, random_array(random, spec.shape, spec.dtype));
    const Array spectrum(app, rfftn(x, {0, 1}).values());
    CHECK(error_of(spectrum, Direct(x).transformed({0, 1}, -1)) < limit);
    const Array squares = irfftn(spectrum, {0, 1}) * x;
    const Array next = rfftn(squares, {0, 1});
    CHECK(explain(std::array{squares, next}).size() == 3);
    CHECK(error_of(next, (Direct(x) * Direct(x)).transformed({0, 1}, -1)) < limit);
    CHECK(error_of(squares, Direct(x) * Direct(x)) < limit);
  }
}

TEST_CASE("transforms stay apart where values change places between them") {
  const CLapp app = fusing_app(Treat::as_cpu);
  Random random(3);
  const Array x(app, random_array(random, {12, 5}, DType::complex64));
  const Array back = ifft(roll(fft(x, 0), 1, 0), 0);
  CHECK(explain(back).size() == 2);
  Direct exact(x);
  for (std::size_t i = 0; i < exact.values.size(); ++i)
    exact.values[i] *= std::polar(1.0, 2 * std::numbers::pi * double(i % 12) / 12);
  CHECK(error_of(back, exact) < 1e-6);
}

TEST_CASE("a filter of lines takes one pass, whatever their length and their axis") {
  const CLapp app = fusing_app(GENERATE(Treat::as_cpu, Treat::as_gpu));
  Random random(4);
  // With a large prime, with a tile that has room for only one part, and with few values.
  for (const auto& [spec, axis] : {std::pair{ArraySpec{{134, 5}, DType::float64}, 0},
                                   {{{9, 512}, DType::complex64}, 1},
                                   {{{6, 35}, DType::float32}, 0}}) {
    INFO(spec);
    const Array x(app, random_array(random, spec.shape, spec.dtype));
    const Array weights(app, random_array(random, spec.shape, spec.dtype));
    const bool is_real = !is_complex(spec.dtype);
    const auto forward = [&, own = axis](const Array& values) {
      return is_real ? rfft(values, own) : fft(values, own);
    };
    const Array factors(app, forward(weights).values());
    const Array filtered =
        is_real ? irfft(forward(x) * factors, axis) : ifft(forward(x) * factors, axis);
    CHECK(explain(filtered).size() == 1);
    const std::size_t along = axis;
    CHECK(error_of(filtered,
                   (Direct(x).transformed({along}, -1) * Direct(weights).transformed({along}, -1))
                       .transformed({along}, 1)) < (spec.dtype == DType::float64 ? 1e-12 : 1e-6));
  }
}

TEST_CASE("the passes of a transform work in place") {
  const Plan plan =
      (Fft() | Abs()).plan(fusing_app(Treat::as_cpu), {{64, 64, 64}, DType::complex64});
  CHECK(plan.passes().size() == 3);
  CHECK(plan.scratch_bytes() < plan.input().bytes() + 10'000);
}
