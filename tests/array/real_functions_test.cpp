// The functions of kernels/core/real_functions.cl, against the C library's in long double.

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <limits>
#include <numbers>

#include "lines.hpp"
#include "support/catch.hpp"

using namespace ndcl;
using namespace ndcl::test;

namespace {

struct RealFunction {
  const char* call;
  long double (*exact)(long double, long double);
  /// What OpenCL allows, in units of the last place.
  double bound;
};

// NOLINTBEGIN(cppcoreguidelines-macro-usage)
#define UNARY(name, bound)                                                              \
  {                                                                                     \
    "real_" #name "(x)", [](long double x, long double) { return std::name(x); }, bound \
  }
#define BINARY(name, bound)                                                                     \
  {                                                                                             \
    "real_" #name "(x, y)", [](long double x, long double y) { return std::name(x, y); }, bound \
  }
// NOLINTEND(cppcoreguidelines-macro-usage)

constexpr auto real_functions = std::to_array<RealFunction>(
    {UNARY(floor, 0), UNARY(ceil, 0),  UNARY(trunc, 0),  UNARY(rint, 0),  BINARY(fmod, 0),
     UNARY(exp, 3),   UNARY(expm1, 3), UNARY(sinh, 4),   UNARY(cosh, 4),  UNARY(tanh, 5),
     UNARY(log, 3),   UNARY(log2, 3),  UNARY(log10, 3),  UNARY(log1p, 2), UNARY(asinh, 4),
     UNARY(acosh, 4), UNARY(atanh, 5), BINARY(pow, 16),  UNARY(cbrt, 2),  UNARY(sin, 4),
     UNARY(cos, 4),   UNARY(tan, 5),   BINARY(atan2, 6), UNARY(atan, 5),  UNARY(asin, 4),
     UNARY(acos, 4)});

/// Pairs: all of the special values, and then any bits, moderate values, and those near 1 or near
/// whole quarter turns.
template <class T>
std::vector<T> hard_pairs() {
  using Limits = std::numeric_limits<T>;
  using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
  std::vector<T> special{0,
                         Limits::denorm_min(),
                         Limits::min(),
                         0.5,
                         1,
                         2,
                         2.5,
                         3,
                         0x1p24F,
                         Limits::max(),
                         Limits::infinity(),
                         Limits::quiet_NaN()};
  for (const T value : std::vector(special)) special.push_back(-value);
  std::vector<T> pairs;
  for (const T x : special) {
    for (const T y : special) pairs.insert(pairs.end(), {x, y});
  }
  Random random(1);
  const auto up_to = [&](T most) { return std::uniform_real_distribution<T>(-most, most)(random); };
  const auto any = [&] { return std::bit_cast<T>(std::uniform_int_distribution<Bits>()(random)); };
  for (int i = 0; i < 4000; ++i) {
    const T small = std::ldexp(up_to(1), -i % Limits::digits);
    const T widest = std::log(Limits::max()) + 20;
    const auto turns = static_cast<T>(std::ldexp(i, i % 20) * std::numbers::pi / 2);
    pairs.insert(pairs.end(), {any(), any(), any(), up_to(1), up_to(4), up_to(4), up_to(widest),
                               std::round(up_to(20)), 1 + small, up_to(widest) / small, small,
                               up_to(1), turns, up_to(1)});
  }
  return pairs;
}

template <class T>
double units_off(T found, long double exact) {
  const auto rounded = static_cast<T>(exact);
  if (std::isnan(rounded) || std::isnan(found))
    return std::isnan(rounded) == std::isnan(found) ? 0 : INFINITY;
  if (std::signbit(found) != std::signbit(rounded)) return INFINITY;
  if (found == rounded) return 0;
  const T size = std::min(std::abs(rounded), std::numeric_limits<T>::max());
  return static_cast<double>(std::abs(found - exact) / (size - std::nextafter(size, T{-1})));
}

template <class T>
void check_real_functions(const std::string& type) {
  std::string calls;
  for (const RealFunction& function : real_functions)
    calls += fmt::format("*results++ = {};\n", function.call);
  const std::vector<T> pairs = hard_pairs<T>();
  NDArray arguments = vector_of(pairs);
  NDArray results({real_functions.size(), pairs.size() / 2}, dtype_of<T>);
  test_app()
      .compile(fmt::format(R"(#include <ndcl/core/real_functions.cl>
        kernel void all_of(global const {0}* pairs, global {0}* results) {{
          const {0} x = pairs[2 * get_global_id(0)], y = pairs[2 * get_global_id(0) + 1];
          results += {1} * get_global_id(0);
          {2}
        }})",
                           type, real_functions.size(), calls))
      .launch("all_of", {Shape{pairs.size() / 2}}, arguments, results);
  const std::vector<T> found = results.to_vector<T>();
  for (std::size_t k = 0; k < real_functions.size(); ++k) {
    std::pair<double, std::size_t> worst;
    for (std::size_t i = 0; i < pairs.size() / 2; ++i) {
      const long double exact = real_functions.at(k).exact(pairs[2 * i], pairs[2 * i + 1]);
      worst = std::max(worst, {units_off(found[i * real_functions.size() + k], exact), i});
    }
    INFO(fmt::format("{} of the {}s {}, {}", real_functions.at(k).call, type,
                     pairs[2 * worst.second], pairs[2 * worst.second + 1]));
    CHECK(worst.first <= real_functions.at(k).bound);
  }
}

}  // namespace

TEST_CASE("real functions are as accurate as OpenCL demands") {
  check_real_functions<float>("float");
  if (test_app().device().has_double) check_real_functions<double>("double");
}
