#include <numbers>

#include "runtime/runtime.hpp"
#include "support/drawing.hpp"
#include "support/steps.hpp"

using namespace ndcl;
using namespace ndcl::test;

namespace {

/// The defining sum at some frequencies, since at all it would take hours. Every input has a part
/// in each, and the way back shows that no other frequency is wrong.
void check_long_axis(Treat treat, const ArraySpec& spec, bool is_centered, Random& random) {
  INFO(spec << (is_centered ? ", centred, " : ", ") << treat);
  const NDArray input = random_array(random, spec.shape, spec.dtype);
  const NDArray spectrum = Fft({{1}, is_centered, FftNorm::ortho}).run(test_app(treat), input);
  const std::vector<Wide> values = widened(input);
  const std::vector<Wide> got = widened(spectrum);
  const std::size_t length = spec.shape[1];
  const std::size_t shift = length - (is_centered ? length / 2 : 0);
  const double tolerance = spec.dtype == DType::complex64 ? 1e-6 : 1e-14;
  for (int trial = 0; trial < 8; ++trial) {
    const std::size_t index = pick(random, 0, got.size() - 1);
    const std::size_t k = index / spec.shape[0] % length;
    Wide sum = 0;
    for (std::size_t j = 0; j < length; ++j) {
      const double turns = double((j + shift) * (k + shift) % length) / double(length);
      sum += values[index + (j - k) * spec.shape[0]] *
             Wide(std::polar(1.0, -2 * std::numbers::pi * turns));
    }
    sum /= std::sqrt(length);
    CHECK(std::abs(got[index] - sum) < tolerance * (500 + std::abs(sum)));
  }
  const NDArray back = Ifft({{1}, is_centered, FftNorm::ortho}).run(test_app(treat), spectrum);
  CHECK_CLOSE(back, (Expected{spec.shape, values, std::vector<long double>(values.size(), 800)}));
}

}  // namespace

TEST_CASE("transforms of any axes and lengths are right") {
  const Treat treat = GENERATE(Treat::as_cpu, Treat::as_gpu);
  Random random(1);
  check_step<Fft>(treat, random_array(random, {1, 6, 17, 1, 3, 2}, DType::complex64), {});
  check_step<Fft>(treat, random_array(random, {19, 23, 31}, DType::float32), {});
  check_step<Ifft>(treat, random_array(random, {5, 7, 3, 10}, DType::float64),
                   {.axes = {3, 1}, .centered = true});
}

TEST_CASE("a transform is right in one tile, in several passes and as a convolution") {
  const Treat treat = GENERATE(Treat::as_cpu, Treat::as_gpu);
  Random random(2);
  check_long_axis(treat, {{1, 451, 3}, DType::complex64}, false, random);
  check_long_axis(treat, {{3, 8192}, DType::complex64}, true, random);
  check_long_axis(treat, {{1, 4099, 2}, DType::complex128}, true, random);
}

TEST_CASE("a transform of any length is right", "[drawn]") {
  const Treat treat = GENERATE(Treat::as_cpu, Treat::as_gpu);
  Random random = random_for("long transforms");
  for (int trial = 0; trial < (treat == Treat::as_cpu ? 12 : 2); ++trial) {
    const std::size_t length = std::max<std::size_t>(2, pick_length(random, 100'000));
    const std::size_t inner = pick(random, 0, 1) == 0 ? 1 : pick_length(random, 100'000 / length);
    const Shape shape{inner, length, pick_length(random, 100'000 / length / inner)};
    const DType dtype = pick_from(random, {DType::complex64, DType::complex128});
    check_long_axis(treat, {shape, dtype}, pick(random, 0, 1) == 0, random);
  }
}

TEST_CASE("planning a transform takes no more memory than the plan says") {
  const CLapp app(test_device(Treat::as_gpu), {.cache_folder = ""});
  const Plan plan = Fft({.axes = {1}}).plan(app, {{1, 6, 100'000}, DType::complex64});
  CHECK(app.counters().held_bytes < 100'000);
}

TEST_CASE("a transform's kernels are cached on disk, and a plan runs on other arrays") {
  const ScratchFolder cache;
  const NDArray ones = vector_of(std::vector<std::complex<float>>(4, 1));
  for (const bool is_first : {true, false}) {
    const CLapp app(test_device(), {.cache_folder = cache.path()});
    Plan plan = Fft().plan(app, ones.spec());
    NDArray once = NDArray::like(ones);
    NDArray twice = NDArray::like(ones);
    plan.run(app, ones, once);
    plan.run(app, once, twice);
    CHECK(widened(once) == std::vector<Wide>{4, 0, 0, 0});
    CHECK(widened(twice) == std::vector<Wide>(4, 4));
    CHECK((app.counters().compilations > 0) == is_first);
  }
}

TEST_CASE("transforms of real values are right, whether or not they are packed") {
  const Treat treat = GENERATE(Treat::as_cpu, Treat::as_gpu);
  Random random(3);
  for (const Shape& shape : {Shape{36, 3, 5}, Shape{15, 3, 4}}) {
    const Axes axes{0, 2};
    const NDArray values = random_array(random, shape, DType::float32);
    check_step<Fft>(treat, values, {axes});
    check_step<Rfft>(treat, values, {axes, FftNorm::ortho});
    // It is not the spectrum of any real values.
    const NDArray spectrum =
        random_array(random, shape.with(0, shape[0] / 2 + 1), DType::complex64);
    check_step<Irfft>(treat, spectrum, {.axes = axes, .length = static_cast<int>(shape[0])});
  }
  check_step<Irfft>(treat, random_array(random, {6, 4}, DType::complex64), {.axes = {1, 0}});
  CHECK_REFUSED(Rfft().output({{4}, DType::complex64}), UsageError, "real values");
}

TEST_CASE("a long real line comes back from its half spectrum") {
  Random random(4);
  for (const std::size_t length : {16'388, 16'416, 40'000}) {
    const NDArray values = random_array(random, {length}, DType::float32);
    CHECK_CLOSE((Rfft() | Irfft()).run(test_app(), values),
                (Expected{values.shape(), widened(values), std::vector<long double>(length, 800)}));
  }
}

TEST_CASE("weighting by transforms gives what the direct sum does") {
  const Treat treat = GENERATE(Treat::as_cpu, Treat::as_gpu);
  Random random(5);
  const NDArray input = random_array(random, {30, 3, 9}, DType::int16);
  const auto check = [&]<class StepType>(const StepType& direct) {
    auto options = direct.options();
    // The references take no list of axes.
    const NDArray sums = direct.run(test_app(treat), input);
    Expected expected{sums.shape(), widened(sums)};
    for (const Wide value : expected.values) expected.scales.push_back(4 * std::abs(value));
    std::ranges::fill(expected.scales, std::ranges::max(expected.scales));
    options.method = WeightingMethod::fft;
    CHECK_CLOSE(StepType(options).run(test_app(treat), input), expected);
    const NDArray weights = options.weights.array()->clone();
    options.weights = Operand::named("psf");
    CHECK_CLOSE(StepType(options).run(test_app(treat), input, {{"psf", weights}}), expected);
  };
  const Operand real = random_array(random, {4, 7}, DType::float32);
  const Operand complex = random_array(random, {7, 1, 4}, DType::complex64);
  check(Convolve(
      {.weights = real, .border = {Border::shrink, Border::constant}, .cval = 3, .axes = {2, 0}}));
  check(Correlate({.weights = complex}));
}

TEST_CASE("large weights take transforms where those are as good as the direct sum") {
  const CLapp app(test_device(), {.cache_folder = ""});
  detail::Runtime::of(app)->tuning.set("correlate.least_fft_work", 0);
  Random random(6);
  const Shape shape{200, 120, 2};
  const auto drawn = [&](std::size_t count, float least, float most) {
    std::vector<float> values(count);
    for (float& value : values) value = std::uniform_real_distribution(least, most)(random);
    return values;
  };
  const auto plan_for = [&](WeightingMethod method) {
    return Convolve({.weights = Operand::named("w"), .axes = {1, 0}, .method = method})
        .plan(app, {shape, DType::float32}, {.inputs = {{"w", {{{41, 40}, DType::float32}}}}});
  };
  Plan automatic = plan_for(WeightingMethod::automatic);
  Plan direct = plan_for(WeightingMethod::direct);
  CHECK(automatic.passes().back().description == "convolve by transforms where safe");

  // Gives the part of the sums that have the direct ones' bits. None of the terms is negative.
  const auto compare = [&](const std::vector<float>& values, const std::vector<float>& weights) {
    const NDArray x(shape, values);
    const NDArray w({41, 40}, weights);
    NDArray found(shape, DType::float32);
    NDArray summed(shape, DType::float32);
    automatic.run(app, x, found, {{"w", w}});
    direct.run(app, x, summed, {{"w", w}});
    double same = 0;
    CHECK(std::ranges::equal(found.to_vector<float>(), summed.to_vector<float>(),
                             [&](float a, float b) {
                               const bool is_same = a == b || (std::isnan(a) && std::isnan(b));
                               same += is_same;
                               return is_same || std::abs(a - b) < 2e-5 * b;
                             }));
    return same / static_cast<double>(values.size());
  };
  const std::vector<float> values = drawn(shape.count(), 0, 1);
  const std::vector<float> weights = drawn(41 * 40, 0, 1);
  CHECK(compare(values, weights) < 0.9);
  for (const float odd : {NAN, INFINITY, 1e12F}) {
    std::vector<float> spoiled = values;
    spoiled[777] = odd;
    CHECK(compare(spoiled, weights) == 1);
  }

  // These need double precision: a bright spot, a background of zeros, and whole numbers.
  const double most_same = app.device().has_double ? 0.99 : 1;
  std::vector<float> uneven = values;
  uneven[777] = 1e6;
  CHECK(compare(uneven, weights) <= most_same);
  std::fill_n(uneven.begin(), 200 * 70, 0);
  CHECK(compare(uneven, weights) <= most_same);
  const auto whole = [](std::vector<float> some, float most) {
    for (float& value : some) value = std::round(value * most);
    return some;
  };
  CHECK(compare(whole(values, 255), whole(weights, 30)) == 1);
  CHECK(compare(whole(values, 5), whole(weights, 2)) == 1);

  // One weight outweighs all others, so some sums are far below the greatest value of their window.
  std::vector<float> peaked(weights.size(), 1e-9F);
  peaked[99] = 1;
  compare(values, peaked);
}
