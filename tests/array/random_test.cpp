#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "lines.hpp"
#include "support/catch.hpp"

using namespace ndcl;
using namespace ndcl::test;

namespace {

/// Kolmogorov's distance from a distribution, in units that exceed 2 once in 1500 times.
template <class T>
double distance_from(std::vector<T> values, const auto& share_up_to) {
  std::ranges::sort(values);
  const auto count = static_cast<double>(values.size());
  double worst = 0;
  for (std::size_t i = 1; i < values.size(); ++i) {
    if (values[i] == values[i - 1]) continue;
    worst = std::max(worst, std::abs(static_cast<double>(i) / count -
                                     share_up_to(static_cast<double>(values[i - 1]))));
  }
  CHECK(values.front() != values.back());
  return worst * std::sqrt(count);
}

double normal_share(double x) {
  return std::erfc(-x / std::sqrt(2.0)) / 2;
}

}  // namespace

TEST_CASE("random bits are those of Philox4x32-10") {
  // The known answers that its authors publish: a counter and a key, and their result.
  NDArray words =
      vector_of<std::uint32_t>({0, 0, 0, 0, 0, 0, ~0U, ~0U, ~0U, ~0U, ~0U, ~0U, 0x243f6a88,
                                0x85a308d3, 0x13198a2e, 0x03707344, 0xa4093822, 0x299f31d0});
  NDArray results({12}, DType::uint32);
  test_app()
      .compile(R"(#include <ndcl/array/random.cl>
        kernel void answer(global const uint* words, global uint* results) {
          words += 6 * get_global_id(0);
          vstore4(philox(vload4(0, words), joined_words(words[5], words[4])), get_global_id(0), results);
        })")
      .launch("answer", {Shape{3}}, words, results);
  CHECK(results.to_vector<std::uint32_t>() ==
        std::vector<std::uint32_t>{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8, 0x408f276d,
                                   0x41c83b0e, 0xa20bc7c6, 0x6d5451fd, 0xd16cfe09, 0x94fdcceb,
                                   0x5001e420, 0x24126ea1});

  RandomGenerator generator(test_app(Treat::as_cpu), 0);
  const std::vector<float> first = generator.uniform({99}).to_vector<float>();
  CHECK(first[0] == 0x6627e8 * 0x1p-24F);
  CHECK(first == RandomGenerator(test_app(Treat::as_gpu), 0).uniform({99}).to_vector<float>());
  CHECK(first != generator.uniform({99}).to_vector<float>());
}

TEST_CASE("random numbers have their distributions") {
  constexpr std::size_t count = 50000;
  RandomGenerator generator(test_app(), 11);
  CHECK(distance_from(generator.uniform({count}).to_vector<float>(), std::identity()) < 2);
  CHECK(distance_from(generator.normal({count}).to_vector<float>(), normal_share) < 2);
  if (test_app().device().has_double) {
    CHECK(distance_from(generator.normal({count}, DType::float64).to_vector<double>(),
                        normal_share) < 2);
  }
  // Neighbours share their random words, and must still be independent.
  const std::vector<float> normal = generator.normal({4 * count}).to_vector<float>();
  for (const std::size_t other : {1, 2, 3}) {
    std::vector<double> angles;
    for (std::size_t i = 0; i < normal.size(); i += 4)
      angles.push_back(std::atan2(normal[i], normal[i + other]));
    CHECK(distance_from(angles, [](double angle) { return angle / std::numbers::pi / 2 + 0.5; }) <
          2);
  }
  CHECK(distance_from(generator.integers(-3, 4, {count}).to_vector<std::int64_t>(),
                      [](double k) { return (k + 4) / 7; }) < 2);
  for (const double mean : {0.02, 7.5, 10.0, 300.5, 1e10}) {
    INFO("mean " << mean);
    const auto share = [mean](double k) {
      if (mean > 1e6) return normal_share((k + 0.5 - mean) / std::sqrt(mean));
      double sum = 0;
      for (int i = 0; i <= k; ++i) sum += std::exp(i * std::log(mean) - mean - std::lgamma(i + 1));
      return sum;
    };
    const Array means = array_from(std::vector(count, static_cast<float>(mean)));
    CHECK(distance_from(generator.poisson(means).to_vector<std::int64_t>(), share) < 2);
  }
  CHECK(generator.poisson(array_from<float>({0, 1e-30F})).to_vector<std::int64_t>() == Longs{0, 0});
  CHECK_REFUSED(generator.poisson(array_from<float>({1, not_a_number})), UsageError, "from 0 to");
  CHECK_REFUSED(generator.integers(0, 257, {1}, DType::uint8), UsageError, "no range of uint8");

  Longs in_order(100);
  std::iota(in_order.begin(), in_order.end(), 0);
  const Longs shuffled = generator.permutation(100).to_vector<std::int64_t>();
  CHECK(std::ranges::is_permutation(shuffled, in_order));
  CHECK(shuffled != in_order);
}
