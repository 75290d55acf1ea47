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
