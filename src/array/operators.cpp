// The operators, and the functions that choose among values. Integers are added and multiplied
// without a sign, since they could not wrap otherwise.

#include <fmt/format.h>

#include "array/operation.hpp"
#include "array/types.hpp"
#include "core/promotion.hpp"
#include "ndcl/array/elementwise.hpp"
#include "ndcl/core/error.hpp"

namespace ndcl {
namespace {

using detail::Meaning;
using detail::Operation;
using Types = Operation::Types;

/// A complex array times or over a real one takes a quarter of the work.
bool scales(const Array& whole, const Array& factor) {
  return is_complex(whole.dtype()) && !is_complex(factor.dtype());
}

Array scaled(Meaning meaning, Array whole, Array factor) {
  const DType dtype = detail::result_type(std::array{whole, factor});
  const bool divides = meaning == Meaning::quotient;
  std::array operands{astype(std::move(whole), dtype), astype(std::move(factor), real_of(dtype))};
  return apply_formula(detail::FormulaOp::of({.description = divides ? "divide" : "multiply",
                                              .output = dtype,
                                              .expression = divides ? "a / b" : "a * b",
                                              .parameters = {{"a", dtype}, {"b", real_of(dtype)}},
                                              .meaning = meaning}),
                       operands);
}

/// What to multiply by in place of a division, where that rounds alike. Only a recording keeps its
/// numbers, so elsewhere the choice would have a loop compile again.
std::optional<double> exact_inverse(const Array& dividend, const Array& divisor) {
  const fusion::Number* const number = detail::bare_number(divisor);
  if (number == nullptr || is_complex(divisor.dtype()) || !is_floating(dividend.dtype()) ||
      is_complex(dividend.dtype()) || !state_of(dividend).lazy->is_traced)
    return {};
  const double value =
      std::visit([](auto own) { return static_cast<double>(std::real(own)); }, *number);
  int exponent = 0;
  const bool is_power_of_two = std::abs(std::frexp(value, &exponent)) == 0.5;
  return is_power_of_two && std::abs(exponent) < 100 ? std::optional(1 / value) : std::nullopt;
}

/// Integers compare by their values, whatever their types.
Array compare(const Operation& operation, Array a, Array b) {
  std::array both{std::move(a), std::move(b)};
  const DType dtype = detail::result_type(both);
  const bool is_whole = !is_floating(both[0].dtype()) && !is_floating(both[1].dtype());
  if (!is_whole ||
      (!is_floating(dtype) && detail::fits_in(both[0], dtype) && detail::fits_in(both[1], dtype)))
    return operation(std::move(both[0]), std::move(both[1]));
  const auto widened = [](Array one) {
    const DType own = one.dtype() == DType::uint64 ? DType::uint64 : DType::int64;
    return astype(std::move(one), own);
  };
  const Array order = detail::apply_formula(
      "", DType::int8,
      "(a < 0) != (b < 0) ? (b < 0) - (a < 0) : ((ulong)a > (ulong)b) - ((ulong)a < (ulong)b)",
      {{"a", widened(std::move(both[0]))}, {"b", widened(std::move(both[1]))}});
  return operation(order, 0);
}

Array as_truth(Array x) {
  return astype(std::move(x), DType::boolean);
}

}  // namespace

Array where(Array condition, Array if_true, Array if_false) {
  static const auto ops = [] {
    std::array<std::shared_ptr<const detail::FormulaOp>, std::variant_size_v<fusion::Number>> all;
    for (std::size_t i = 0; i < all.size(); ++i) {
      const auto dtype = static_cast<DType>(i);
      all[i] = detail::FormulaOp::of({"where",
                                      dtype,
                                      "holds ? a : b",
                                      {{"a", dtype}, {"b", dtype}, {"holds", DType::boolean}}});
    }
    return all;
  }();
  std::array operands{std::move(if_true), std::move(if_false), as_truth(std::move(condition))};
  const DType dtype = detail::result_type(std::span(operands).first(2));
  for (Array& operand : std::span(operands).first(2))
    operand = detail::promoted(std::move(operand), dtype);
  return apply_formula(ops.at(static_cast<std::size_t>(dtype)), operands);
}

Array operator+(Array x) {
  static const Operation operation("positive", Types::same, {"a", "a", "a", "a"});
  return operation(std::move(x));
}

Array operator-(Array x) {
  static const Operation operation("negative", Types::same, {nullptr, "-($U)a", "-a", "-a"});
  return operation(std::move(x));
}

Array operator~(Array x) {
  static const Operation operation("invert", Types::same, {"!a", "~a", nullptr, nullptr});
  return operation(std::move(x));
}

Array operator!(Array x) {
  return ~as_truth(std::move(x));
}

Array operator+(Array a, Array b) {
  static const Operation operation("add", Types::same, {"a | b", "($U)a + ($U)b", "a + b", "a + b"},
                                   2);
  return operation(std::move(a), std::move(b));
}

Array operator-(Array a, Array b) {
  static const Operation operation("subtract", Types::same,
                                   {nullptr, "($U)a - ($U)b", "a - b", "a - b"}, 2);
  return operation(std::move(a), std::move(b));
}

Array operator*(Array a, Array b) {
  static const Operation operation("multiply", Types::same,
                                   {"a & b", "($U)a * ($U)b", "a * b", "multiply_$R(a, b)"}, 2,
                                   Meaning::product);
  if (scales(a, b)) return scaled(Meaning::product, std::move(a), std::move(b));
  if (scales(b, a)) return scaled(Meaning::product, std::move(b), std::move(a));
  return operation(std::move(a), std::move(b));
}

Array operator/(Array a, Array b) {
  static const Operation operation("divide", Types::floating,
                                   {nullptr, nullptr, "a / b", "divide_$R(a, b)"}, 2,
                                   Meaning::quotient);
  if (const std::optional<double> inverse = exact_inverse(a, b)) return std::move(a) * *inverse;
  if (scales(a, b)) return scaled(Meaning::quotient, std::move(a), std::move(b));
  if (!is_floating(a.dtype()) && !is_floating(b.dtype())) a = astype(std::move(a), DType::float64);
  return operation(std::move(a), std::move(b));
}

Array operator%(Array a, Array b) {
  static const Operation operation("remainder", Types::numeric,
                                   {nullptr, "modulo_$W(a, b)", "modulo_$R(a, b)", nullptr}, 2);
  return operation(std::move(a), std::move(b));
}

Array floor_divide(Array a, Array b) {
  static const Operation operation(
      "floor_divide", Types::numeric,
      {nullptr, "floor_divide_$W(a, b)", "floor_divide_$R(a, b)", nullptr}, 2);
  return operation(std::move(a), std::move(b));
}

Array operator&(Array a, Array b) {
  static const Operation operation("and", Types::same, {"a & b", "a & b", nullptr, nullptr}, 2);
  return operation(std::move(a), std::move(b));
}

Array operator|(Array a, Array b) {
  static const Operation operation("or", Types::same, {"a | b", "a | b", nullptr, nullptr}, 2);
  return operation(std::move(a), std::move(b));
}

Array operator^(Array a, Array b) {
  static const Operation operation("xor", Types::same, {"a ^ b", "a ^ b", nullptr, nullptr}, 2);
  return operation(std::move(a), std::move(b));
}

Array operator<<(Array a, Array b) {
  static const Operation operation("left shift", Types::numeric,
                                   {nullptr, "($U)b < $N ? ($U)a << b : 0", nullptr, nullptr}, 2);
  return operation(std::move(a), std::move(b));
}

Array operator>>(Array a, Array b) {
  static const Operation operation("right shift", Types::numeric,
                                   {nullptr, "($U)b < $N ? a >> b : -(a < 0)", nullptr, nullptr},
                                   2);
  return operation(std::move(a), std::move(b));
}

Array operator==(Array a, Array b) {
  static const Operation operation("equal", Types::predicate,
                                   {"a == b", "a == b", "a == b", "a.x == b.x && a.y == b.y"}, 2);
  return compare(operation, std::move(a), std::move(b));
}

Array operator!=(Array a, Array b) {
  static const Operation operation("not_equal", Types::predicate,
                                   {"a != b", "a != b", "a != b", "a.x != b.x || a.y != b.y"}, 2);
  return compare(operation, std::move(a), std::move(b));
}

Array operator<(Array a, Array b) {
  static const Operation operation("less", Types::predicate, {"a < b", "a < b", "a < b", nullptr},
                                   2);
  return compare(operation, std::move(a), std::move(b));
}

Array operator<=(Array a, Array b) {
  static const Operation operation("less_equal", Types::predicate,
                                   {"a <= b", "a <= b", "a <= b", nullptr}, 2);
  return compare(operation, std::move(a), std::move(b));
}

Array operator>(Array a, Array b) {
  static const Operation operation("greater", Types::predicate,
                                   {"a > b", "a > b", "a > b", nullptr}, 2);
  return compare(operation, std::move(a), std::move(b));
}

Array operator>=(Array a, Array b) {
  static const Operation operation("greater_equal", Types::predicate,
                                   {"a >= b", "a >= b", "a >= b", nullptr}, 2);
  return compare(operation, std::move(a), std::move(b));
}

Array logical_and(Array a, Array b) {
  return as_truth(std::move(a)) & as_truth(std::move(b));
}

Array logical_or(Array a, Array b) {
  return as_truth(std::move(a)) | as_truth(std::move(b));
}

Array logical_xor(Array a, Array b) {
  return as_truth(std::move(a)) ^ as_truth(std::move(b));
}

Array minimum(Array a, Array b) {
  static const Operation operation(
      "minimum", Types::same, {"a & b", "a < b ? a : b", "a < b || a != a ? a : b", nullptr}, 2);
  return operation(std::move(a), std::move(b));
}

Array maximum(Array a, Array b) {
  static const Operation operation(
      "maximum", Types::same, {"a | b", "a > b ? a : b", "a > b || a != a ? a : b", nullptr}, 2);
  return operation(std::move(a), std::move(b));
}

Array clip(Array x, std::optional<Array> min, std::optional<Array> max) {
  // A limit beyond the type's own on that side limits nothing.
  const auto holds = [&](const Array& limit, double side) {
    return detail::fits_in(limit, x.dtype()) || limit.item<double>() * side < 0;
  };
  if (min && holds(*min, -1)) x = maximum(std::move(x), std::move(*min));
  if (max && holds(*max, 1)) x = minimum(std::move(x), std::move(*max));
  return x;
}

Array pow(Array base, Array exponent) {
  static const Operation operation(
      "pow", Types::numeric, {nullptr, "power_$W(a, b)", "real_pow(a, b)", "complex_pow_$R(a, b)"},
      2);
  if (detail::bare_number(exponent) != nullptr && !is_complex(exponent.dtype())) {
    const auto power = exponent.item<double>();
    const DType dtype = detail::result_type(std::array{base, exponent});
    if (power < 0 && !is_floating(dtype))
      throw UsageError(fmt::format("pow: an integer has no integer power {}", power));
    // These are exact, and many times faster.
    if (power == 2) return square(astype(std::move(base), dtype));
    if (power == 0.5) return sqrt(astype(std::move(base), dtype));
    if (power == -1) return reciprocal(astype(std::move(base), dtype));
  }
  return operation(std::move(base), std::move(exponent));
}

}  // namespace ndcl
