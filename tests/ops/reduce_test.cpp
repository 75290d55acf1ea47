#include "support/steps.hpp"

using namespace ndcl;
using namespace ndcl::test;

TEST_CASE("each reduction is right over long, short and separate axes") {
  const Treat treat = GENERATE(Treat::as_cpu, Treat::as_gpu);
  Random random(1);
  NDArray input = random_array(random, {8203, 3, 2}, DType::float32);
  for (const Reduction op : {Reduction::sum, Reduction::std, Reduction::min})
    check_step<Reduce>(treat, input, {op, {0, 2}});

  input.reshape({26, 631, 3});
  sprinkle(random, input, {not_a_number});
  input.frame(1).fill(not_a_number);
  for (const Reduction op : {Reduction::mean, Reduction::max})
    check_step<Reduce>(treat, input, {op, {1}, NanPolicy::omit});
  check_step<Reduce>(treat, random_array(random, {11, 4}, DType::complex64), {Reduction::rss, {0}});
}

TEST_CASE("an empty axis has a sum but no least value") {
  const NDArray empty({2, 0}, DType::float32);
  CHECK(Reduce({Reduction::sum, {1}}).run(test_app(), empty).to_vector<float>() ==
        std::vector<float>{0, 0});
  CHECK_REFUSED(Reduce({Reduction::min}).output(empty.spec()), UsageError, "axis 1", "empty");
}

TEST_CASE("a deviation is right for values of any size") {
  const Treat treat = GENERATE(Treat::as_cpu, Treat::as_gpu);
  const double scale = GENERATE(1e-27, 1e27);
  Random random(2);
  const NDArray input =
      Scale({.by = scale}).run(test_app(), random_array(random, {37, 9}, DType::float32));
  check_step<Std>(treat, input, {});
  check_step<Gradient>(treat, input, {});
  check_step<Reduce>(treat, input, {Reduction::std, {0}});
  check_step<Reduce>(treat, input, {Reduction::rss, {0}});
  check_step<Normalize>(treat, input, {.method = Normalization::zscore, .axes = {0}});
}

TEST_CASE("z-scores are right on top of a large offset, in slabs too") {
  const CLapp& app = test_app(GENERATE(Treat::as_cpu, Treat::as_gpu));
  Random random(3);
  const NDArray input =
      Scale({.by = 0.01, .offset = 1e6}).run(app, random_array(random, {40, 50}, DType::float32));
  const Normalize zscore({.method = Normalization::zscore});
  Expected expected = reference(input, zscore.options());
  std::ranges::fill(expected.scales, 4);
  CHECK_CLOSE(zscore.run(app, input), expected);
  NDArray joined = NDArray::like(input);
  CHECK(SlabRunner({app}, zscore, {.memory = input.bytes()}).run(input, joined).slabs[0] > 1);
  CHECK_CLOSE(joined, expected);
}
