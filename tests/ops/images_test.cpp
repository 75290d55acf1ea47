// The kernels for images of narrow integers, and for colours.

#include "ndcl/engines/truncated.hpp"

#include <fmt/format.h>

#include "support/drawing.hpp"
#include "support/steps.hpp"

using namespace ndcl;
using namespace ndcl::test;

TEST_CASE("a long mean of integers is right up to the sums that 32 bits hold, and beyond") {
  Random random(3);
  const NDArray input = random_array(random, {45, 12}, DType::uint16);
  for (const Border border : {Border::shrink, Border::mirror, Border::constant})
    check_step<Mean>(Treat::as_cpu, input, {.size = {19, 7}, .border = border});
  NDArray brightest({2, 2}, DType::uint16);
  brightest.fill(std::uint16_t{UINT16_MAX});
  for (const auto& size : {std::vector{255, 128}, {256, 129}, {257, 30}})
    check_step<Mean>(Treat::as_cpu, brightest, {.size = size, .border = Border::nearest});
}

TEST_CASE("colours, long rows and gaps are resized right") {
  Random random(6);
  const NDArray picture = random_array(random, {3, 300, 19}, DType::uint8);
  for (const double by : {0.004, 0.37, 1.6})
    check_step<Resize>(Treat::as_cpu, picture, {.by = {1.0, by, 0.6}});
  check_step<Resize>(Treat::as_cpu, random_array(random, {20, 2, 9}, DType::complex64),
                     {.by = {0.7, 1.0, 1.5}});
  check_step<Resize>(Treat::as_cpu, random_array(random, {70000}, DType::float32), {.shape = 2});
  NDArray gappy = random_array(random, {40, 12}, DType::float32);
  sprinkle(random, gappy, {not_a_number, infinity});
  check_step<Resize>(Treat::as_cpu, gappy, {.by = 3.0});
}

// tests/python/ndimage_images_test.py compares them with SciPy's.
TEST_CASE("truncated sums are the same in each shape of kernel, and in slabs") {
  Random random(1);
  NDArray input = random_array(random, {3, 70, 400}, DType::uint8);
  std::fill_n(input.update<std::uint8_t>().begin(), 9000, 100);
  const std::vector weights{0.1, 0.1, 0.15, 0.3, 0.15, 0.1, 0.1};
  for (const auto& [axis, border] :
       {std::pair(0, Border::wrap), {1, Border::constant}, {2, Border::mirror}}) {
    const auto step = compile([&, own = axis, beyond = border](const Array& x) {
      return detail::truncated_sums(x, own, weights, 2, beyond, 5);
    });
    const NDArray whole = step.run(test_app(Treat::as_cpu), input);
    CHECK(identical(step.run(test_app(Treat::as_gpu), input), whole));
    NDArray joined(whole.spec());
    SlabRunner runner({test_app(Treat::as_gpu)}, step, {.memory = whole.bytes()});
    CHECK(runner.run(input, joined).slabs.front() > 1);
    CHECK(identical(joined, whole));
  }
}

// As in tests/runtime/kernels_test.cpp.
TEST_CASE("the kernels for images run on a small input", "[.simulated]") {
  for (const Treat treat : {Treat::as_cpu, Treat::as_gpu}) {
    const CLapp app(test_device(treat), {.profile = true, .cache_folder = ""});
    const Array flat = full(app, {19, 4}, 100, DType::uint8);
    const auto middle = [](const Array& x) {
      return astype(x(9, 1), DType::float32).item<float>();
    };
    for (const std::size_t axis : {0, 1})
      CHECK(middle(detail::truncated_sums(flat, axis, {0.1, 0.805, 0.1}, 1, Border::wrap, 0)) ==
            100);
    CHECK(middle(flat | Mean({.size = {1, 27}, .border = Border::nearest})) == 100);
    CHECK(middle(flat | Warp({.transforms = {1, 0, 0.5, 0, 1, 0, 0, 0, 1}})) == 100);
    for (const ProfileEntry& entry : app.take_profile()) fmt::print("launched {}\n", entry.name);
  }
}
