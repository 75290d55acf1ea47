// Windows of every size, on the shapes at which the engines change their kernels or their tiles.

#include "support/drawing.hpp"
#include "support/steps.hpp"

using namespace ndcl;
using namespace ndcl::test;

namespace {

template <class StepType>
void check_in_slabs(Treat treat, const NDArray& input, const typename StepType::Options& options) {
  check_step<StepType>(treat, input, options);
  const StepType step(options);
  const NDArray whole = step.run(test_app(treat), input);
  NDArray joined(whole.spec());
  // Scratch for tiles is not a part of the array.
  const std::size_t memory =
      input.bytes() + step.plan(test_app(treat), input.spec()).scratch_bytes();
  CHECK(SlabRunner({test_app(treat)}, step, {.memory = memory}).run(input, joined).slabs.front() >
        1);
  CHECK(identical(joined, whole));
}

}  // namespace

TEST_CASE("a long window is right at every size, along rows and across them", "[drawn]") {
  const Treat treat = GENERATE(Treat::as_cpu, Treat::as_gpu);
  Random random = random_for("long windows");
  for (int trial = 0; trial < 10; ++trial) {
    const std::size_t axis = trial % 2;
    NDArray input = random_array(random, axis == 0 ? Shape{300, 2} : Shape{36, 50}, DType::float32);
    if (trial % 3 == 0) sprinkle(random, input, {not_a_number, infinity, 3e38F});
    const Border border = random_borders(random, 1).front();
    std::vector<int> size{1, 1};
    size[axis] = static_cast<int>(pick_magnitude(random, 26, axis == 0 ? 1023 : 150));
    check_step<Mean>(treat, input, {.size = size, .border = border});
    check_step<Max>(treat, input, {.size = size, .border = border});
    check_step<Gaussian>(treat, input,
                         {.sigma = {(size[0] - 1) / 8.0, (size[1] - 1) / 8.0}, .border = border});
  }
}

TEST_CASE("long windows on two axes are right in any type and shape") {
  const Treat treat = GENERATE(Treat::as_cpu, Treat::as_gpu);
  Random random(1);
  for (const int size : {2, 7, 8, 9, 27}) {
    check_step<Min>(treat, random_array(random, {131, 5}, DType::uint8),
                    {.size = {33, size}, .border = random_borders(random, 2)});
    check_step<Mean>(treat, random_array(random, {33, 2, 7}, DType::int16),
                     {.size = {size, 1, 40}, .border = random_borders(random, 3)});
  }
  check_step<Open>(treat, random_array(random, {72, 6}, DType::uint16), {.size = 28});
  check_step<Mean>(treat, random_array(random, {3, 14, 9}, DType::complex128),
                   {.size = {1, 30, 27}});
  NDArray gappy = random_array(random, {20, 16}, DType::float32);
  for (int i = 0; i < 30; ++i) sprinkle(random, gappy, {not_a_number});
  check_step<Gaussian>(treat, gappy,
                       {.sigma = 3.5, .border = Border::shrink, .nan = NanPolicy::omit});
}

TEST_CASE("a long window gives the same bits in slabs") {
  const Treat treat = GENERATE(Treat::as_cpu, Treat::as_gpu);
  Random random(2);
  const NDArray input = random_array(random, {36, 400}, DType::float32);
  check_in_slabs<Mean>(treat, input, {.size = {1, 43}});
  check_in_slabs<Gaussian>(treat, input, {.sigma = {0, 6}});
}

TEST_CASE("a large median is right in any type, across several tiles") {
  const Treat treat = GENERATE(Treat::as_cpu, Treat::as_gpu);
  Random random(3);
  for (const Border border : {Border::reflect, Border::shrink}) {
    NDArray input =
        random_array(random, {75, 70}, border == Border::shrink ? DType::float64 : DType::float32);
    sprinkle(random, input, {not_a_number, infinity, -infinity});
    check_step<Median>(treat, input,
                       {.size = {13, 12},
                        .border = border,
                        .nan = border == Border::shrink ? NanPolicy::omit : NanPolicy::propagate});
  }
  check_step<Median>(treat, random_array(random, {80, 45, 2}, DType::int16), {.size = {15, 15, 1}});
  check_step<Median>(treat, random_array(random, {700, 9}, DType::uint8), {.size = {21, 7}});
  check_step<Median>(treat, random_array(random, {20, 11, 9}, DType::int8),
                     {.size = 6, .border = Border::shrink});
  check_step<Median>(treat, random_array(random, {136, 20}, DType::uint16), {});
}

TEST_CASE("a stencil is right across tiles, with a short first axis, and too large for a tile") {
  const Treat treat = GENERATE(Treat::as_cpu, Treat::as_gpu);
  Random random(4);
  const auto weights = [&](const Shape& shape) {
    return random_array(random, shape, DType::float32);
  };
  check_step<Correlate>(treat, weights({132, 20, 9}),
                        {.weights = weights({3, 4, 3}), .border = random_borders(random, 3)});
  check_step<Convolve>(treat, weights({3, 20, 37}), {.weights = weights({2, 3, 35})});
  check_step<Median>(treat, weights({3, 21, 9}), {.size = {1, 4, 3}, .border = Border::shrink});
  check_step<Laplace>(treat, weights({3, 20, 9}), {.axes = {1, 2}, .border = Border::mirror});
  check_step<Std>(treat, weights({3, 50, 37}), {.size = {1, 5, 4}, .border = Border::shrink});

  Device small = test_device(treat);
  small.local_memory_bytes = 2048;
  const CLapp app(small, {.cache_folder = ""});
  const NDArray input = weights({21, 19});
  const auto check = [&](const auto& step) {
    CHECK(step.plan(app, input.spec()).passes().size() == 2);
    CHECK_CLOSE(step.run(app, input), reference(input, step.options()));
  };
  check(Correlate({.weights = weights({20, 17})}));
  check(Median({.size = 25, .footprint = Footprint::ball}));
}

TEST_CASE("a median is right where its tiles are too large for local memory") {
  Device small = test_device(GENERATE(Treat::as_cpu, Treat::as_gpu));
  small.local_memory_bytes = 2048;
  // A work group then takes several tiles.
  small.compute_units = 1;
  const CLapp app(small, {.cache_folder = ""});
  Random random(6);
  const auto check = [&](const NDArray& input, const Median::Options& options) {
    CHECK(Median(options).plan(app, input.spec()).passes().size() == 1);
    CHECK_CLOSE(Median(options).run(app, input), reference(input, options));
  };
  NDArray planes = random_array(random, {50, 37, 5}, DType::float64);
  sprinkle(random, planes, {not_a_number, infinity, -infinity});
  check(planes, {.size = {19, 16, 1}, .border = Border::shrink, .nan = NanPolicy::omit});
  check(random_array(random, {20, 13, 11}, DType::int16),
        {.size = {7, 8, 7}, .border = {Border::constant, Border::wrap, Border::mirror}, .cval = 9});
}

TEST_CASE("permuting and resizing are right across tiles") {
  const Treat treat = GENERATE(Treat::as_cpu, Treat::as_gpu);
  Random random(5);
  const NDArray input = random_array(random, {70, 13, 67}, DType::float32);
  check_step<Permute>(treat, input, {{2, 1, 0}});
  check_step<Permute>(treat, input, {{1, 2, 0}});
  check_step<Resize>(treat, input, {.by = {1.5, 0.7, 1.3}});
  for (const auto method : {Interpolation::linear, Interpolation::cubic, Interpolation::lanczos})
    check_step<Resize>(treat, input, {.by = {0.3, 0.7, 1.3}, .method = method, .antialias = true});
  check_step<Resize>(treat, input, {.by = {0.3, 2.0, 1.0}, .method = Interpolation::nearest});
  check_step<Resize>(treat, random_array(random, {5, 4, 3, 4, 2}, DType::uint8),
                     {.by = {2.0, 0.5, 1.7, 1.5, 1.0}});
}

TEST_CASE("a line is resized to the same bits alone as among others") {
  const Treat treat = GENERATE(Treat::as_cpu, Treat::as_gpu);
  Random random(8);
  const NDArray input = random_array(random, {32, 9}, DType::float32);
  const Pipeline resize = Pipeline::parse("resize by=1,1.5 method=cubic");
  const Pipeline first_line = Pipeline::parse("crop shape=1,0");
  CHECK(identical((first_line | resize).run(test_app(treat), input),
                  (resize | first_line).run(test_app(treat), input)));
}

TEST_CASE("an array that is broadcast over many frames reaches every element") {
  const Treat treat = GENERATE(Treat::as_cpu, Treat::as_gpu);
  Random random(6);
  for (const std::size_t frame : {16'400, 16'411})
    check_step<Normalize>(treat, random_array(random, {frame, 19}, DType::float32),
                          {Normalization::zscore, {1}});
}

TEST_CASE("a footprint may be any array, and a percentile any rank") {
  const Treat treat = GENERATE(Treat::as_cpu, Treat::as_gpu);
  Random random(7);
  const Footprint drawn = ParameterType<Footprint>::parse("4x3:100101110010", {});
  NDArray values = random_array(random, {37, 9}, DType::float32);
  sprinkle(random, values, {not_a_number});
  const NDArray bytes = random_array(random, {37, 9}, DType::uint8);
  check_step<Open>(treat, values, {.footprint = drawn});
  check_step<Median>(treat, values, {.footprint = drawn});
  check_step<Median>(treat, bytes, {.border = Border::shrink, .footprint = drawn});
  check_step<Percentile>(treat, bytes, {.q = 80, .size = {21, 7}});
  CHECK_REFUSED(Min({.size = 5, .footprint = drawn}).output(bytes.spec()), UsageError, "own size");
  CHECK_REFUSED(Pipeline::parse("min footprint=2x2:011"), UsageError, "4 digits");
  CHECK_REFUSED(Pipeline::parse("min footprint=2:00"), UsageError, "not zero");
}
