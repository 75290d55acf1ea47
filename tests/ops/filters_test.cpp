#include <cmath>
#include <numeric>

#include "runtime/runtime.hpp"
#include "support/steps.hpp"

using namespace ndcl;
using namespace ndcl::test;
using Floats = std::vector<float>;

TEST_CASE("filters on inputs that are often got wrong") {
  const Treat treat = GENERATE(Treat::as_cpu, Treat::as_gpu);
  for (const std::string& step : std::vector<std::string>{"max", "min", "median"}) {
    const Floats forwards = result_of(treat, step, Floats{1, not_a_number, 3, 4, 5});
    const Floats backwards = result_of(treat, step, Floats{5, 4, 3, not_a_number, 1});
    for (std::size_t i = 0; i < 5; ++i) {
      CHECK(std::isnan(forwards[i]) == (i < 3));
      CHECK(std::isnan(backwards[4 - i]) == (i < 3));
    }
  }
  CHECK(result_of(treat, "median size=5", Floats{1, 2}) == Floats{2, 1});
  CHECK(result_of(treat, "median size=2", Floats{4, 1, 3}) == Floats{4, 4, 3});

  const Floats offset = result_of(treat, "std", Floats{1e6, 1e6 + 1, 1e6 + 2, 1e6 + 3, 1e6 + 4});
  CHECK(Floats(offset.begin() + 1, offset.end() - 1) == Floats{1, 1, 1});
  CHECK(result_of(treat, "std", Floats{1e20F, 1, 1, 1}).at(2) == 0);

  NDArray point({9, 9, 9}, DType::uint8);
  point.update<std::uint8_t>()(4, 4, 4) = 1;
  const Floats spread = Gaussian().run(test_app(treat), point).to_vector<float>();
  CHECK(std::abs(std::accumulate(spread.begin(), spread.end(), 0.0) - 1) < 1e-6);
}

TEST_CASE("the median is right with each axis's own border, and with infinities") {
  const Treat treat = GENERATE(Treat::as_cpu, Treat::as_gpu);
  Random random(1);
  for (const Shape& shape : {Shape{19, 9, 5}, Shape{2, 11, 3}, Shape{33, 17, 2}}) {
    NDArray input = random_array(random, shape, DType::float32);
    sprinkle(random, input, {infinity, -infinity});
    check_step<Median>(treat, input, {.border = {Border::nearest, Border::nearest, Border::wrap}});
    sprinkle(random, input, {not_a_number});
    check_step<Median>(treat, input,
                       {.size = {7, 7, 7},
                        .border = {Border::shrink, Border::mirror, Border::constant},
                        .cval = 9,
                        .nan = NanPolicy::omit});
  }
  NDArray series = random_array(random, {19, 6, 5, 4}, DType::float32);
  sprinkle(random, series, {infinity, -infinity});
  series.update<float>()[0] = not_a_number;
  check_step<Median>(treat, series, {});
  check_step<Median>(treat, random_array(random, {21, 20}, DType::uint64), {.size = 12});
  check_step<Median>(treat, random_array(random, {21, 5}, DType::int8),
                     {.size = 4, .border = Border::shrink});
}

TEST_CASE("windows too long to unroll are right") {
  const Treat treat = GENERATE(Treat::as_cpu, Treat::as_gpu);
  Random random(2);
  const NDArray input = random_array(random, {37, 200}, DType::float32);
  check_step<Gaussian>(treat, input, {.sigma = {0, 20}, .border = Border::shrink});
  check_step<Gaussian>(treat, input, {.sigma = {20, 0}, .order = 1});
  check_step<Max>(treat, random_array(random, {37, 90}, DType::int16),
                  {.size = {1, 40}, .border = Border::constant, .cval = 5});
}

TEST_CASE("wide windows on four axes take several passes that join up") {
  const Treat treat = GENERATE(Treat::as_cpu, Treat::as_gpu);
  Random random(3);
  const NDArray input = random_array(random, {8, 9, 10, 3}, DType::float32);
  check_step<Gaussian>(treat, input, {.truncate = 2});
  check_step<Mean>(treat, input, {.size = 9});
}

TEST_CASE("results that bypass a CPU's cache are the same") {
  const CLapp streaming(test_device(Treat::as_cpu), {.cache_folder = ""});
  detail::Runtime::of(streaming)->tuning.set("cpu.streaming_bytes", 0);
  Random random(4);
  for (const char* steps : {"mean", "flip axes=1", "negate"}) {
    for (const Shape& shape : {Shape{32, 5, 4}, Shape{37, 5, 4}}) {
      const NDArray input = random_array(random, shape, DType::float32);
      CHECK(identical(Pipeline::parse(steps).run(streaming, input),
                      Pipeline::parse(steps).run(test_app(Treat::as_cpu), input)));
    }
  }
}

TEST_CASE("casts and pointwise steps fold into one launch") {
  const CLapp& app = test_app(GENERATE(Treat::as_cpu, Treat::as_gpu));
  const std::size_t before = app.counters().launches;
  const Pipeline pipeline =
      Pipeline::parse("cast to=float32 scale by=2 mean size=3 clip min=0 max=100");
  CHECK(pipeline.run(app, vector_of<std::int16_t>({-30, 0, 60, 90})).to_vector<float>() ==
        Floats{0, 20, 100, 100});
  CHECK(app.counters().launches == before + 1);
}

TEST_CASE("a step that cannot take an array says so when it is planned") {
  const CLapp app(test_device());
  const auto plan = [&](const char* steps, DType dtype = DType::float32) {
    return Pipeline::parse(steps).plan(app, {{8, 8, 8}, dtype});
  };
  for (const char* steps : {"median", "open", "clip", "threshold", "cast to=int8", "reduce op=max",
                            "normalize", "mean max"}) {
    CHECK_REFUSED(plan(steps, DType::complex64), UsageError, "real values, not complex64", "abs");
  }
  CHECK_REFUSED(plan("median size=200"), UsageError, "at most 1048576");
  CHECK_REFUSED(plan("gaussian sigma=1e9"), UsageError, "the longest is 65535");
  CHECK_REFUSED(plan("gaussian order=1 nan=omit"), UsageError, "derivative");
  CHECK_REFUSED(plan("convolve weights=1,2,1"), UsageError, "axis=N");
  CHECK_REFUSED(plan("convolve weights=1,,2"), UsageError, "not a number");
  CHECK_REFUSED(plan("clip min=2 max=1"), UsageError, "min=2");
  CHECK_REFUSED(plan("add value=1,2"), UsageError, "not a list");
  CHECK_REFUSED(plan("reduce op=sum axes=1,1"), UsageError, "axis 1 twice");
  CHECK_REFUSED(plan("fft crop start=4 shape=5"), UsageError, "axis 0", "8x8x8");
  CHECK_REFUSED(plan("pad after=1 border=shrink"), UsageError, "shrink");
  CHECK_REFUSED(plan("permute order=1,2,3"), UsageError, "from 0 to 2 once");
  CHECK_REFUSED(plan("resize shape=4 by=2"), UsageError, "give one");
  CHECK_REFUSED(plan("align reference=8"), UsageError, "from 0 up to 7", "8x8");
  CHECK_REFUSED(Add({NDArray({8, 4}, DType::int8)}).plan(app, {{8, 8}}), UsageError, "8x4",
                "axis 1");
  CHECK_REFUSED(plan("multiply value=absent.mat"), FileError, "absent.mat");
  CHECK(app.counters().compilations + app.counters().allocations == 0);
}
