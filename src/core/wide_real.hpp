#pragma once

#include <cmath>
#include <compare>
#include <concepts>
#include <cstdint>

namespace ndcl {

/// The sum of two doubles, of which the second is what rounding took from the first. So it holds
/// every 64-bit integer, which `long double` does not with MSVC or on Apple's chips.
class WideReal {
 public:
  constexpr WideReal(double value = 0) : high_(value) {}

  template <std::integral Whole>
  WideReal(Whole whole) : high_(static_cast<double>(whole)) {
    if constexpr (sizeof(Whole) == 8) {
      const auto low_bits = static_cast<std::uint32_t>(whole);
      *this = exact_sum(static_cast<double>(whole - low_bits), low_bits);
    }
  }

  /// Knuth's two-sum.
  static WideReal exact_sum(double a, double b) {
    const double sum = a + b;
    const double of_b = sum - a;
    return {sum, (a - (sum - of_b)) + (b - of_b)};
  }

  [[nodiscard]] double rounded() const { return high_; }
  [[nodiscard]] double rest() const { return low_; }

  /// For an integer type, the value must be whole and in its range.
  template <class T>
  [[nodiscard]] T as() const {
    if constexpr (std::floating_point<T>) {
      return static_cast<T>(high_);
    } else {
      // The first part alone may have been rounded out of the range.
      const double half = std::trunc(high_ / 2);
      const auto bits = [](double part) {
        return static_cast<std::uint64_t>(static_cast<std::int64_t>(part));
      };
      return static_cast<T>(2 * (half < 0x1p63 ? bits(half) : std::uint64_t{1} << 63) +
                            bits(high_ - 2 * half) + bits(low_));
    }
  }

  friend auto operator<=>(const WideReal&, const WideReal&) = default;

  friend WideReal operator-(WideReal a) { return {-a.high_, -a.low_}; }
  friend WideReal operator-(WideReal a, WideReal b) { return a + -b; }

  friend WideReal operator+(WideReal a, WideReal b) {
    const WideReal sum = exact_sum(a.high_, b.high_);
    return corrected(sum.high_, sum.low_ + a.low_ + b.low_);
  }

  friend WideReal operator*(WideReal a, WideReal b) {
    const double product = a.high_ * b.high_;
    return corrected(product,
                     std::fma(a.high_, b.high_, -product) + a.high_ * b.low_ + a.low_ * b.high_);
  }

  friend WideReal operator/(WideReal a, WideReal b) {
    const double quotient = a.high_ / b.high_;
    return corrected(quotient, (a - b * quotient).high_ / b.high_);
  }

  friend WideReal floor(WideReal a) {
    const double whole = std::floor(a.high_);
    return whole == a.high_ ? corrected(whole, std::floor(a.low_)) : whole;
  }

 private:
  WideReal(double high, double low) : high_(high), low_(low) {}

  /// Beside an infinity the correction is NaN, and adding 0 would lose the sign of a zero.
  static WideReal corrected(double value, double correction) {
    if (correction == 0 || !std::isfinite(correction)) return value;
    const WideReal sum = exact_sum(value, correction);
    return std::isfinite(sum.high_) ? sum : sum.high_;
  }

  double high_ = 0;
  double low_ = 0;
};

}  // namespace ndcl
