// Scans, sorts, groups and ranks, against plain loops.

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "lines.hpp"
#include "runtime/runtime.hpp"
#include "support/catch.hpp"

using namespace ndcl;
using namespace ndcl::test;

namespace {

template <class T>
Longs stable_order(const std::vector<T>& line, bool descending) {
  Longs order(line.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, [&](std::int64_t a, std::int64_t b) {
    if (std::isnan(line[a]) || std::isnan(line[b])) return !std::isnan(line[a]);
    return descending ? line[a] > line[b] : line[a] < line[b];
  });
  return order;
}

template <class T>
void check_order(const CLapp& app, const NDArray& values, int axis, bool descending) {
  INFO(values.spec() << " along " << axis << (descending ? ", descending" : ""));
  CHECK((
      argsort({app, values}, axis, descending).to_vector<std::int64_t>() ==
      by_lines<T>(values, axis, [&](const auto& line) { return stable_order(line, descending); })));
}

template <class T>
void check_sorted(const CLapp& app, const NDArray& values, int axis, bool descending) {
  INFO(values.spec() << " along " << axis << (descending ? ", descending" : ""));
  const auto sorted = [&](const std::vector<T>& line) {
    std::vector<T> own;
    for (const std::int64_t place : stable_order(line, descending)) own.push_back(line[place]);
    return own;
  };
  CHECK(identical(sort({app, values}, axis, descending).values(),
                  {values.shape(), by_lines<T>(values, axis, sorted)}));
}

template <class T>
std::vector<long double> running_sums(const std::vector<T>& line) {
  std::vector<long double> sums(line.begin(), line.end());
  std::partial_sum(sums.begin(), sums.end(), sums.begin());
  return sums;
}

/// The greatest error, relative to the exact value.
template <class T>
double worst_error(const std::vector<T>& found, const std::vector<long double>& exact) {
  REQUIRE(found.size() == exact.size());
  long double worst = 0;
  for (std::size_t i = 0; i < found.size(); ++i) {
    const long double error = found[i] == exact[i] ? 0 : std::abs(found[i] / exact[i] - 1);
    if (!(error <= worst)) worst = std::isnan(error) ? INFINITY : error;
  }
  return static_cast<double>(worst);
}

}  // namespace

TEST_CASE("running sums are rounded once, however long they are") {
  const CLapp& app = test_app(GENERATE(Treat::as_cpu, Treat::as_gpu));
  Random random(1);
  for (const auto& [shape, axis] : {std::pair(Shape{300007}, 0),
                                    {Shape{7, 90}, 0},
                                    {Shape{3, 9001}, 1},
                                    {Shape{36, 700, 2}, 1}}) {
    INFO(shape << " along " << axis);
    NDArray values = random_array(random, shape, DType::float32);
    for (float& value : values.update<float>()) value = std::abs(value);
    const Array sums = cumulative_sum({app, values}, axis);
    CHECK(worst_error(sums.to_vector<float>(), by_lines<float>(values, axis, running_sums<float>)) <
          6.1e-8);
    CHECK(identical(sums.values(), cumulative_sum({app, values}, axis).values()));
  }
}

TEST_CASE("running products do not overflow in parts") {
  const Treat treat = GENERATE(Treat::as_cpu, Treat::as_gpu);
  std::vector<float> factors(1 << 17, 1);
  factors[5] = 0x1p-100F;
  factors[100000] = factors[100001] = -0x1.8p90F;
  factors[120000] = 0;
  std::vector<float> exact(factors.size());
  std::partial_sum(factors.begin(), factors.end(), exact.begin(), std::multiplies());
  CHECK((cumulative_prod(array_from(factors, treat), 0).to_vector<float>() == exact));
}

TEST_CASE("running totals have NumPy's types and ends") {
  using Complex = std::complex<float>;
  CHECK(
      cumulative_sum(array_from<std::int8_t>({100, 100, -7}), 0, true).to_vector<std::int64_t>() ==
      Longs{0, 100, 200, 193});
  CHECK(cumulative_prod(array_from<Complex>({{0, 1}, {0, 2}, {1, 1}}), -1, true)
            .to_vector<Complex>() == std::vector<Complex>{1, {0, 1}, -2, {-2, -2}});
  CHECK(cumulative_sum(array_from<float>({1, infinity, 2}), 0).to_vector<float>() ==
        std::vector<float>{1, infinity, infinity});
  const Array none = zeros(test_app(), {0, 2}, DType::uint8);
  CHECK(cumulative_sum(none, 0, true).spec() == ArraySpec{{1, 2}, DType::uint64});
  CHECK(cumulative_sum(none, 1).shape() == Shape{0, 2});
}

TEST_CASE("sorting is stable, and puts NaN last") {
  const CLapp& app = test_app(GENERATE(Treat::as_cpu, Treat::as_gpu));
  Random random(2);
  bool descending = false;
  for (const auto& [shape, axis] : {std::pair(Shape{70001}, 0),
                                    {Shape{37, 90}, 0},
                                    {Shape{37, 90, 2}, 1},
                                    {Shape{2, 2500}, 1},
                                    {Shape{1000, 3}, 0}}) {
    NDArray values = drawn_below<float>(random, shape, 3000, -1500);
    for (float& value : values.update<float>()) value /= 7;
    sprinkle(random, values, {not_a_number, -not_a_number, infinity, -infinity, 0.0F, -0.0F});
    check_order<float>(app, values, axis, descending = !descending);
    if (axis == 0) check_sorted<float>(app, values, axis, !descending);
  }
  check_order<std::int64_t>(app, random_array(random, {2100, 2}, DType::int64), 0, true);
  check_sorted<std::int8_t>(app, random_array(random, {9000}, DType::int8), 0, false);
}

TEST_CASE("values that crowd together, or lie far apart, are sorted too") {
  const CLapp& app = test_app(GENERATE(Treat::as_cpu, Treat::as_gpu));
  Random random(8);
  // Clusters within clusters, so that no few bits tell them apart.
  std::vector<std::int64_t> clusters(140001);
  for (std::int64_t& value : clusters) {
    for (int level = 0; level < 5; ++level)
      value = value * 4096 + static_cast<int>(pick(random, 0, 4)) - 2;
  }
  check_order<std::int64_t>(app, {{clusters.size()}, clusters}, 0, false);
  NDArray sparse = drawn_below<float>(random, {600001}, 3, -1);
  sprinkle(random, sparse, {-0.0F, 1e30F, 1e-30F});
  check_sorted<float>(app, sparse, 0, true);
}

TEST_CASE("a sort's work groups need not wait for each other") {
  const CLapp app(test_device(Treat::as_gpu));
  detail::Runtime::of(app)->tuning.set("sort.patience", 0);
  Random random(10);
  check_order<float>(app, drawn_below<float>(random, {7000, 2}, 3000), 0, false);
}

TEST_CASE("complex values sort by their parts, as they lie") {
  using Complex = std::complex<float>;
  const Array values = array_from<Complex>({{1, 2}, {0, not_a_number}, {1, -1}, {-3, 5}, {1, 2}});
  CHECK(argsort(values, 0).to_vector<std::int64_t>() == Longs{3, 2, 0, 4, 1});
  CHECK(argsort(values, 0, true).to_vector<std::int64_t>() == Longs{0, 4, 2, 3, 1});
  const Array turned = permute_dims(Array(test_app(), NDArray({40, 30}, DType::float32)));
  const Array sorted = permute_dims(sort(turned, 1));
  CHECK(explain(sorted).size() == 1);
}

TEST_CASE("values are found in a sorted list") {
  Random random(3);
  std::vector<float> list = drawn_below<float>(random, {333}, 200).to_vector<float>();
  std::ranges::sort(list);
  std::vector<float> values = drawn_below<float>(random, {500}, 220, -10).to_vector<float>();
  Longs left;
  Longs right;
  for (const float value : values) {
    left.push_back(std::ranges::lower_bound(list, value) - list.begin());
    right.push_back(std::ranges::upper_bound(list, value) - list.begin());
  }
  list.push_back(values.emplace_back(not_a_number));
  left.push_back(333);
  right.push_back(334);
  CHECK(searchsorted(array_from(list), array_from(values)).to_vector<std::int64_t>() == left);
  CHECK(searchsorted(array_from(list), array_from(values), SearchSide::right)
            .to_vector<std::int64_t>() == right);
}

TEST_CASE("distinct values come with their places and counts") {
  Random random(4);
  const NDArray values = drawn_below<float>(random, {25, 20}, 90, -40);
  const std::vector<float> list = values.to_vector<float>();
  std::map<float, Longs> places;
  for (std::int64_t i = 0; const float value : list) places[value].push_back(i++);
  std::vector<float> distinct;
  Longs firsts;
  Longs counts;
  Longs inverse(list.size());
  for (const auto& [value, own] : places) {
    for (const std::int64_t place : own) inverse[place] = std::ssize(distinct);
    distinct.push_back(value);
    firsts.push_back(own.front());
    counts.push_back(std::ssize(own));
  }
  const Unique found = unique_all({test_app(), values});
  wait(found.values, found.indices, found.inverse, found.counts);
  CHECK(found.values.to_vector<float>() == distinct);
  CHECK(found.indices.to_vector<std::int64_t>() == firsts);
  CHECK(found.counts.to_vector<std::int64_t>() == counts);
  CHECK(identical(found.inverse.values(), {values.shape(), inverse}));
  CHECK(unique_values(array_from<float>({not_a_number, 0, -0.0F, not_a_number})).count() == 3);
  CHECK(unique_counts(zeros(test_app(), {0, 3})).second.shape() == Shape{0});
  CHECK(unique_inverse(zeros(test_app(), {0, 3})).second.shape() == Shape{0, 3});
}

TEST_CASE("bins count values and sum weights") {
  Random random(5);
  NDArray labels = drawn_below<int>(random, {20000}, 9000);
  std::fill_n(labels.update<int>().begin() + 100, 19000, 3);
  const NDArray weights = drawn_below<float>(random, labels.shape(), 1000, 1);
  Longs counts(9005);
  std::vector<long double> sums(counts.size());
  for (std::size_t i = 0; const float weight : weights.to_vector<float>()) {
    const int label = labels.read<int>()[i++];
    ++counts[label];
    sums[label] += weight;
  }
  const Array x(test_app(), labels);
  CHECK((bincount(x, 9005).to_vector<std::int64_t>() == counts));
  CHECK(worst_error(weighted_bincount(x, {test_app(), weights}, 9005).to_vector<float>(), sums) <
        3e-7);
  CHECK(bincount(array_from<int>({2, 0, 2})).to_vector<std::int64_t>() == Longs{1, 0, 2});
  CHECK_REFUSED(bincount(array_from<int>({2, -1})), UsageError, "-1 is negative");
  CHECK_REFUSED(bincount(array_from<float>({2})), UsageError, "must be integers");
}

TEST_CASE("the first extreme is found in one trip") {
  Random random(6);
  NDArray values = drawn_below<float>(random, {70, 30}, 9, -4);
  sprinkle(random, values, {not_a_number, -0.0F});
  const Array x(test_app(), values);
  const auto first = [](bool is_maximum, bool omits_nan) {
    return [=](const std::vector<float>& line) {
      const auto nan = std::ranges::find_if(line, [](float value) { return std::isnan(value); });
      return Longs{nan != line.end() && !omits_nan ? nan - line.begin()
                                                   : stable_order(line, is_maximum).front()};
    };
  };
  const Array least = argmin(x, {1});
  CHECK(explain(least).size() == 1);
  CHECK(least.to_vector<std::int64_t>() == by_lines<float>(values, 1, first(false, false)));
  CHECK(nanargmax(x, {0}).to_vector<std::int64_t>() ==
        by_lines<float>(values, 0, first(true, true)));
  const Array longs = permute_dims(reshape(array_from<std::int64_t>({1, 7, 0, 7, 2, 3}), {3, 2}));
  CHECK(argmax(longs).item<int>() == 1);
  CHECK_REFUSED(nanargmax(array_from<float>({not_a_number, not_a_number})), UsageError, "all NaN");
  CHECK_REFUSED(argmin(zeros(test_app(), {0})), UsageError, "empty");
}

TEST_CASE("the first extreme of a long row is found in its parts") {
  const CLapp& app = test_app(GENERATE(Treat::as_cpu, Treat::as_gpu));
  Random random(9);
  NDArray values = drawn_below<float>(random, {262147, 3}, 90000);
  {
    const auto all = values.update<float>();
    all[262146] = 90000;
    all[262147 + 140000] = all[262147 + 200000] = not_a_number;
  }
  const auto greatest = [](const auto& line) { return Longs{stable_order(line, true).front()}; };
  Longs places = by_lines<float>(values, 0, greatest);
  CHECK(nanargmax({app, values}, {0}).to_vector<std::int64_t>() == places);
  places[1] = 140000;
  CHECK(argmax({app, values}, {0}).to_vector<std::int64_t>() == places);
  const NDArray rows = drawn_below<std::int16_t>(random, {20, 10, 70}, 150, -75);
  CHECK(argmin({app, rows}, {0, 1}).to_vector<std::int64_t>() ==
        by_lines<std::int16_t>(
            {{200, 70}, rows.to_vector<std::int16_t>()}, 0,
            [](const auto& line) { return Longs{stable_order(line, false).front()}; }));
  CHECK_REFUSED(nanargmax(Array(app, {{262147}, std::vector(262147, not_a_number)})), UsageError,
                "all NaN");
}

TEST_CASE("percentiles lie between the two nearest values") {
  Random random(7);
  NDArray values = drawn_below<float>(random, {2500, 3}, 100000, 1);
  sprinkle(random, values, {not_a_number});
  const auto third = [](std::vector<float> line) {
    std::erase_if(line, [](float value) { return std::isnan(value); });
    std::ranges::sort(line);
    long double whole = 0;
    const long double rest = std::modf(0.3L * static_cast<long double>(line.size() - 1), &whole);
    const auto low = static_cast<std::size_t>(whole);
    return std::vector{line[low] * (1 - rest) + (rest > 0 ? line[low + 1] * rest : 0)};
  };
  const Array turned = permute_dims(Array(test_app(), values));
  for (const int axis : {0, 1}) {
    CHECK(worst_error(nanpercentile(turned, 30, {1 - axis}).to_vector<float>(),
                      by_lines<float>(values, axis, third)) < 3e-7);
  }
  CHECK(std::isnan(median(turned, {1})(0).item<float>()));
  CHECK(median(zeros(test_app(), {2}, DType::uint8)).dtype() == DType::float64);
  CHECK(std::isnan(median(zeros(test_app(), {0})).item<float>()));
  CHECK_REFUSED(percentile(turned, 101), UsageError, "from 0 to 100");
}
