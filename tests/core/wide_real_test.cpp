#include <fmt/format.h>

#include "core/wide_real.hpp"

#include <limits>
#include <random>

#include "ndcl/data/difference.hpp"
#include "ndcl/data/statistics.hpp"
#include "sandbox/expression.hpp"
#include "support/catch.hpp"

using namespace ndcl;

namespace {

template <class T>
T evaluated(std::string_view form, auto first, std::uint64_t second = 0) {
  return detail::evaluate(fmt::format(fmt::runtime(form), first, second), {}, false)
      .front()
      .value.template as<T>();
}

template <class T>
NDArray array_of_these(std::initializer_list<T> values) {
  NDArray array(Shape{values.size()}, dtype_of<T>);
  std::ranges::copy(values, array.overwrite<T>().begin());
  return array;
}

}  // namespace

TEST_CASE("A kernel's numbers are computed as 64-bit integers are") {
  std::mt19937_64 random(5);
  for (int round = 0; round < 2000; ++round) {
    const std::uint64_t a = round == 0 ? UINT64_MAX : random() >> random() % 20;
    const std::uint64_t b = (random() >> random() % 64) | 1;
    CAPTURE(a, b);
    CHECK(evaluated<std::uint64_t>("{}", a) == a);
    CHECK(evaluated<std::uint64_t>("{}/{}", a, b) == a / b);
    CHECK(evaluated<std::uint64_t>("{}%{}", a, b) == a % b);
    CHECK(evaluated<std::uint64_t>("{0}/{1}*{1}", a, b) == a / b * b);
    CHECK(evaluated<std::uint64_t>("{}>>3", a) == a >> 3);
    CHECK(evaluated<bool>("{0}-1<{0}", a));
    const auto half = static_cast<std::int64_t>(a / 2);
    CHECK(evaluated<std::int64_t>("{}/7", -half) == -half / 7);
    CHECK(evaluated<std::int64_t>("{}%7", -half) == -half % 7);
    CHECK(evaluated<std::int64_t>("{}/-7", half) == half / -7);
  }
  CHECK(WideReal(INT64_MIN).as<std::int64_t>() == INT64_MIN);
}

TEST_CASE("Neighbours among the largest integers differ") {
  const Difference difference(array_of_these<std::uint64_t>({UINT64_MAX}),
                              array_of_these<std::uint64_t>({UINT64_MAX - 1}), 0);
  CHECK(difference.count == 1);
  test::check_mentions(difference.worst, {"18446744073709551615 against 18446744073709551614"});
}

TEST_CASE("A mean neither overflows nor loses small values") {
  constexpr double most = std::numeric_limits<double>::max();
  CHECK(Statistics(array_of_these({most, most, most})).mean == most);
  CHECK(Statistics(array_of_these({1e17, 1.0, -1e17, 1.0})).mean == 0.5);
}
