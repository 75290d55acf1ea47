#include "ops/fft_check.hpp"
#include "support/steps.hpp"

using namespace ndcl;
using namespace ndcl::test;

TEST_CASE("transforms of any axes and lengths are right") {
  Random random(1);
  check_step<Fft>(Treat::natively, random_array(random, {1, 6, 17, 1, 3, 2}, DType::complex64), {});
  check_step<Ifft>(Treat::natively, random_array(random, {5, 7, 3, 10}, DType::float64),
                   {.axes = {3, 1}, .centered = true});
}

TEST_CASE("a transform that gets one element wrong is refused") {
  const CLapp& app = test_app();
  const Transform transform{DType::complex64, 3, {8}, 2, false, false};
  VkFft right(app, transform);
  check_transform(app, transform, right);
  for (const float wrong : {0.0F, not_a_number}) {
    const auto miscompiled = [&](const Stream& stream, const NDArray& input, NDArray& output) {
      right(stream, input, output);
      output.update<std::complex<float>>()[46] = wrong;
    };
    CHECK_REFUSED(check_transform(app, transform, miscompiled), DeviceError,
                  "known Fourier transform of length 8", app.device().driver);
  }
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
