#include "fft/butterflies.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numbers>
#include <utility>
#include <vector>

#include "fft/factors.hpp"

namespace ndcl::detail {
namespace {

/// Writes a transform out as statements, so that no compiler has to unroll or fold anything.
class Writer {
 public:
  using Values = std::vector<std::string>;

  explicit Writer(bool is_double) : suffix_(is_double ? "" : "f") {}

  std::string function(std::size_t radix) {
    Values values;
    for (std::size_t i = 0; i < radix; ++i) values.push_back(let(fmt::format("v[{}]", i)));
    values = transform(values);
    for (std::size_t i = 0; i < radix; ++i) body_ += fmt::format("  v[{}] = {};\n", i, values[i]);
    // That of a large prime is long, and more than a CPU's registers hold anyway.
    const bool is_long = radix > 1 && prime_factors(radix).front() > 13;
    return fmt::format("{} void dft_{}(Complex* v) {{\n{}}}\n", is_long ? "OUTLINED" : "INLINE",
                       radix, std::exchange(body_, ""));
  }

 private:
  std::string let(const std::string& expression) {
    // Not const, which Clang would try to fold along every path to it.
    body_ += fmt::format("  Complex t{} = {};\n", ++count_, expression);
    return fmt::format("t{}", count_);
  }

  std::string call(std::string_view function, const std::string& a, const std::string& b) {
    return let(fmt::format("{}({}, {})", function, a, b));
  }

  [[nodiscard]] std::string literal(double value) const {
    return fmt::format("{:.17e}{}", value, suffix_);
  }

  static double angle(std::size_t step, std::size_t steps) {
    return 2 * std::numbers::pi * static_cast<double>(step % steps) / static_cast<double>(steps);
  }

  /// Times exp(-2 pi i step / steps).
  std::string turned(std::string value, std::size_t step, std::size_t steps) {
    if (4 * step % steps != 0) {
      return call(
          "turned", value,
          literal(std::cos(angle(step, steps))) + ", " + literal(-std::sin(angle(step, steps))));
    }
    for (std::size_t quarter = 0; quarter < 4 * step / steps; ++quarter)
      value = let(fmt::format("times_minus_i({})", value));
    return value;
  }

  Values transform(const Values& x) {
    const std::size_t n = x.size();
    if (n == 1) return x;
    if (n == 2) return {call("sum_of", x[0], x[1]), call("difference", x[0], x[1])};
    std::size_t factor = n > 4 && n % 4 == 0 ? 4 : 2;
    while (n % factor != 0) ++factor;
    return factor == n ? odd_prime(x) : split(x, factor);
  }

  /// Cooley and Tukey's step.
  Values split(const Values& x, std::size_t factor) {
    const std::size_t rest = x.size() / factor;
    std::vector<Values> rows(factor);
    for (std::size_t j = 0; j < rest; ++j) {
      Values column;
      for (std::size_t r = 0; r < factor; ++r) column.push_back(x[j + r * rest]);
      column = transform(column);
      for (std::size_t r = 0; r < factor; ++r)
        rows[r].push_back(turned(column[r], j * r, x.size()));
    }
    Values result(x.size());
    for (std::size_t r = 0; r < factor; ++r) {
      const Values row = transform(rows[r]);
      for (std::size_t k = 0; k < rest; ++k) result[r + k * factor] = row[k];
    }
    return result;
  }

  /// The frequencies k and -k share their sums of cosines and of sines.
  Values odd_prime(const Values& x) {
    const std::size_t n = x.size();
    Values even{x[0]};
    Values odd{""};
    Values result(n, x[0]);
    for (std::size_t j = 1; j <= n / 2; ++j) {
      even.push_back(call("sum_of", x[j], x[n - j]));
      odd.push_back(call("difference", x[j], x[n - j]));
      result[0] = call("sum_of", result[0], even[j]);
    }
    for (std::size_t k = 1; k <= n / 2; ++k) {
      std::string cosines = x[0];
      std::string sines;
      for (std::size_t j = 1; j <= n / 2; ++j) {
        const std::string sine = odd[j] + ", " + literal(std::sin(angle(j * k, n)));
        cosines = call("add_scaled", cosines, even[j] + ", " + literal(std::cos(angle(j * k, n))));
        sines = j == 1 ? let(fmt::format("scaled({})", sine)) : call("add_scaled", sines, sine);
      }
      sines = turned(sines, 1, 4);
      result[k] = call("sum_of", cosines, sines);
      result[n - k] = call("difference", cosines, sines);
    }
    return result;
  }

  std::string suffix_;
  std::string body_;
  std::size_t count_ = 0;
};

}  // namespace

std::string butterfly_source(const std::set<std::size_t>& radices, bool is_double) {
  Writer writer(is_double);
  std::string source;
  for (const std::size_t radix : radices) source += writer.function(radix);
  return source;
}

}  // namespace ndcl::detail
