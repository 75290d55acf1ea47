#include "sandbox/expression.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <limits>

#include "core/read_real.hpp"
#include "core/text.hpp"
#include "ndcl/core/error.hpp"

namespace ndcl::detail {
namespace {

using Real = WideReal;

constexpr int max_nesting = 64;
/// What a division by zero gives. It is refused only at the end, since && and ?: may skip it.
constexpr Number undefined{std::numeric_limits<double>::quiet_NaN(), true};

bool is_undefined(Number number) {
  return number.is_whole && std::isnan(number.value.rounded());
}

Number truth(bool holds) {
  return {holds ? 1 : 0, true};
}

Number quotient(Real a, Real b, bool is_whole) {
  if (!is_whole) return {a / b, false};
  if (b == 0) return undefined;
  if (a < 0 || b < 0) return {-quotient(a < 0 ? -a : a, a < 0 ? b : -b, true).value};
  // The division may be wrong in its last bit.
  const Real nearest = floor(a / b + 0.5);
  return {nearest * b > a ? nearest - 1 : nearest};
}

Number remainder_of(Real a, Real b, bool is_whole) {
  return {is_whole ? a - quotient(a, b, true).value * b : std::fmod(a.rounded(), b.rounded()),
          is_whole};
}

std::int64_t bits_of(Real value) {
  if (!(value >= -0x1p63 && value < 0x1p63) || value != floor(value))
    throw UsageError(fmt::format("{} has no bits to combine", value.rounded()));
  return value.as<std::int64_t>();
}

/// The least power of `base` that reaches `value`.
Number logarithm_up(Real value, Real base, bool /*are_whole*/) {
  if (!(base >= 2)) throw UsageError("the base of log_up is at least 2");
  int exponent = 0;
  while (std::pow(base.rounded(), exponent) < value.rounded()) ++exponent;
  return {exponent};
}

struct Operator {
  std::string_view sign;
  /// The higher binds first. 0 is a function of two arguments.
  int level;
  Number (*apply)(Real a, Real b, bool are_whole);
};

// A sign stands before any that it starts with.
// clang-format off
constexpr std::array<Operator, 23> operators{{
    {"||", 1, [](Real a, Real b, bool) { return truth(a != 0 || b != 0); }},
    {"&&", 2, [](Real a, Real b, bool) { return truth(a != 0 && b != 0); }},
    {"|", 3, [](Real a, Real b, bool) { return Number{bits_of(a) | bits_of(b)}; }},
    {"^", 4, [](Real a, Real b, bool) { return Number{bits_of(a) ^ bits_of(b)}; }},
    {"&", 5, [](Real a, Real b, bool) { return Number{bits_of(a) & bits_of(b)}; }},
    {"==", 6, [](Real a, Real b, bool) { return truth(a == b); }},
    {"!=", 6, [](Real a, Real b, bool) { return truth(a != b); }},
    {"<<", 8, [](Real a, Real b, bool whole) { return Number{a * std::exp2(b.rounded()), whole}; }},
    {">>", 8, [](Real a, Real b, bool whole) { return Number{floor(a / std::exp2(b.rounded())), whole}; }},
    {"<=", 7, [](Real a, Real b, bool) { return truth(a <= b); }},
    {">=", 7, [](Real a, Real b, bool) { return truth(a >= b); }},
    {"<", 7, [](Real a, Real b, bool) { return truth(a < b); }},
    {">", 7, [](Real a, Real b, bool) { return truth(a > b); }},
    {"+", 9, [](Real a, Real b, bool whole) { return Number{a + b, whole}; }},
    {"-", 9, [](Real a, Real b, bool whole) { return Number{a - b, whole}; }},
    {"*", 10, [](Real a, Real b, bool whole) { return Number{a * b, whole}; }},
    {"/", 10, quotient},
    {"%", 10, remainder_of},
    {"log_up", 0, logarithm_up},
    {"min", 0, [](Real a, Real b, bool whole) { return Number{std::min(a, b), whole}; }},
    {"max", 0, [](Real a, Real b, bool whole) { return Number{std::max(a, b), whole}; }},
    {"div_up", 0, [](Real a, Real b, bool) { return quotient(a + b - 1, b, true); }},
    {"round_up", 0, [](Real a, Real b, bool) { return Number{quotient(a + b - 1, b, true).value * b}; }}}};
// clang-format on

Number apply(const Operator& operation, Number a, Number b) {
  if (is_undefined(a)) return undefined;
  if (operation.sign == (a.value != 0 ? "||" : "&&")) return truth(a.value != 0);
  return is_undefined(b) ? undefined : operation.apply(a.value, b.value, a.is_whole && b.is_whole);
}

class Parser {
 public:
  Parser(std::string_view text, const Lookup& lookup, bool keeps_fractions)
      : rest_(text), lookup_(lookup), keeps_fractions_(keeps_fractions) {}

  std::vector<Number> list() {
    std::vector<Number> numbers;
    do {
      numbers.push_back(conditional(0));
      if (is_undefined(numbers.back())) throw UsageError("it divides by zero");
    } while (take(",") || take("x"));
    if (!rest_.empty()) refuse("an operator");
    return numbers;
  }

 private:
  Number conditional(int depth) {
    const Number condition = binary(1, depth);
    if (!take("?")) return condition;
    const Number first = conditional(depth + 1);
    expect(":");
    const Number second = conditional(depth + 1);
    return is_undefined(condition) ? undefined : condition.value != 0 ? first : second;
  }

  Number binary(int lowest_level, int depth) {
    Number left = operand(depth);
    while (true) {
      skip_spaces();
      const auto next = std::ranges::find_if(
          operators, [&](const Operator& known) { return rest_.starts_with(known.sign); });
      if (next == operators.end() || next->level < lowest_level) return left;
      rest_.remove_prefix(next->sign.size());
      Number right = binary(next->level + 1, depth);
      if (keeps_fractions_ && next->sign == "/" && std::abs(right.value.rounded()) > 0)
        right.is_whole = false;
      left = apply(*next, left, right);
    }
  }

  Number operand(int depth) {
    if (depth > max_nesting) throw UsageError(fmt::format("it nests deeper than {}", max_nesting));
    if (take("+")) return operand(depth + 1);
    if (const bool is_minus = take("-"); is_minus || take("!")) {
      const Number inner = operand(depth + 1);
      return is_minus || is_undefined(inner) ? Number{-inner.value, inner.is_whole}
                                             : truth(inner.value == 0);
    }
    if (take("(")) {
      const Number inner = conditional(depth + 1);
      expect(")");
      return inner;
    }
    return is_identifier(rest_.substr(0, 1)) ? named(depth) : literal();
  }

  Number named(int depth) {
    const auto end =
        std::ranges::find_if_not(rest_, [](char c) { return is_word_part(c) || c == '.'; });
    const std::string name(rest_.begin(), end);
    rest_.remove_prefix(name.size());
    if (!take("(")) return lookup_(name);

    const auto function = std::ranges::find(operators, name, &Operator::sign);
    if (function == operators.end()) {
      throw UsageError(fmt::format("there is no function '{}'; {}", name,
                                   suggest(name, {"min", "max", "div_up", "round_up", "log_up"})));
    }
    const Number first = conditional(depth + 1);
    expect(",");
    const Number second = conditional(depth + 1);
    expect(")");
    return apply(*function, first, second);
  }

  Number literal() {
    const bool is_hex = take("0x");
    const char* const end = rest_.data() + rest_.size();
    std::uint64_t whole = 0;
    double real = 0;
    const auto as_whole = std::from_chars(rest_.data(), end, whole, is_hex ? 16 : 10);
    const auto as_real = is_hex ? as_whole : read_real(rest_, real);
    if (as_real.ec != std::errc{}) refuse("a number or a name");
    rest_ = {as_real.ptr, end};
    rest_.remove_prefix(std::min(rest_.find_first_not_of("fFuUlL"), rest_.size()));
    const bool is_whole = as_whole.ec == std::errc{} && as_whole.ptr == as_real.ptr;
    return {is_whole ? Real(whole) : real, is_whole};
  }

  void skip_spaces() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r"), rest_.size()));
  }

  bool take(std::string_view sign) {
    skip_spaces();
    if (!rest_.starts_with(sign)) return false;
    rest_.remove_prefix(sign.size());
    return true;
  }

  void expect(std::string_view sign) {
    if (!take(sign)) refuse(fmt::format("'{}'", sign));
  }

  [[noreturn]] void refuse(std::string_view wanted) const {
    throw UsageError(rest_.empty() ? fmt::format("{} is missing at the end", wanted)
                                   : fmt::format("{} should stand at '{:.20}'", wanted, rest_));
  }

  std::string_view rest_;
  const Lookup& lookup_;
  bool keeps_fractions_;
};

}  // namespace

std::vector<Number> evaluate(std::string_view text, const Lookup& lookup, bool keeps_fractions) {
  return Parser(text, lookup, keeps_fractions).list();
}

}  // namespace ndcl::detail
