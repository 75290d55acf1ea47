// The elementary functions.

#include <utility>

#include "array/operation.hpp"
#include "ndcl/array/elementwise.hpp"

namespace ndcl {
namespace {

using detail::Operation;
using Types = Operation::Types;

}  // namespace

Array abs(Array x) {
  static const Operation operation("abs", Types::magnitude,
                                   {"a", "abs(a)", "fabs(a)", "abs_$R(a)"});
  return operation(std::move(x));
}

Array sign(Array x) {
  static const Operation operation(
      "sign", Types::same,
      {nullptr, "(a > 0) - (a < 0)", "a != a ? a : (a > 0) - (a < 0)", "sign_$R(a)"});
  return operation(std::move(x));
}

Array square(Array x) {
  static const Operation operation("square", Types::numeric,
                                   {nullptr, "($U)a * ($U)a", "a * a", "multiply_$R(a, a)"});
  return operation(std::move(x));
}

Array reciprocal(Array x) {
  static const Operation operation("reciprocal", Types::floating,
                                   {nullptr, nullptr, "1 / a", "divide_$R(($T)(1, 0), a)"});
  return operation(std::move(x));
}

Array real(Array x) {
  static const Operation operation("real", Types::magnitude, {"a", "a", "a", "a.x"});
  return operation(std::move(x));
}

Array imag(Array x) {
  static const Operation operation("imag", Types::magnitude, {"0", "0", "0", "a.y"});
  return operation(std::move(x));
}

Array conj(Array x) {
  static const Operation operation("conj", Types::same, {"a", "a", "a", "conj_$R(a)"});
  return operation(std::move(x));
}

Array angle(Array x) {
  Array y = imag(x);
  return atan2(std::move(y), real(std::move(x)));
}

Array ceil(Array x) {
  static const Operation operation("ceil", Types::same, {"a", "a", "real_ceil(a)", nullptr});
  return operation(std::move(x));
}

Array floor(Array x) {
  static const Operation operation("floor", Types::same, {"a", "a", "real_floor(a)", nullptr});
  return operation(std::move(x));
}

Array trunc(Array x) {
  static const Operation operation("trunc", Types::same, {"a", "a", "real_trunc(a)", nullptr});
  return operation(std::move(x));
}

Array round(Array x) {
  static const Operation operation(
      "round", Types::same, {"a", "a", "real_rint(a)", "($T)(real_rint(a.x), real_rint(a.y))"});
  return operation(std::move(x));
}

Array sqrt(Array x) {
  static const Operation operation("sqrt", Types::floating,
                                   {nullptr, nullptr, "sqrt(a)", "sqrt_$R(a)"}, 1,
                                   detail::Meaning::root);
  return operation(std::move(x));
}

Array exp(Array x) {
  static const Operation operation("exp", Types::floating,
                                   {nullptr, nullptr, "real_exp(a)", "exp_$R(a)"});
  return operation(std::move(x));
}

Array expm1(Array x) {
  static const Operation operation("expm1", Types::floating,
                                   {nullptr, nullptr, "real_expm1(a)", "expm1_$R(a)"});
  return operation(std::move(x));
}

Array log(Array x) {
  static const Operation operation("log", Types::floating,
                                   {nullptr, nullptr, "real_log(a)", "log_$R(a)"});
  return operation(std::move(x));
}

Array log1p(Array x) {
  static const Operation operation("log1p", Types::floating,
                                   {nullptr, nullptr, "real_log1p(a)", "log1p_$R(a)"});
  return operation(std::move(x));
}

Array log2(Array x) {
  static const Operation operation("log2", Types::floating,
                                   {nullptr, nullptr, "real_log2(a)", "log2_$R(a)"});
  return operation(std::move(x));
}

Array log10(Array x) {
  static const Operation operation("log10", Types::floating,
                                   {nullptr, nullptr, "real_log10(a)", "log10_$R(a)"});
  return operation(std::move(x));
}

Array sin(Array x) {
  static const Operation operation("sin", Types::floating,
                                   {nullptr, nullptr, "real_sin(a)", "sin_$R(a)"});
  return operation(std::move(x));
}

Array cos(Array x) {
  static const Operation operation("cos", Types::floating,
                                   {nullptr, nullptr, "real_cos(a)", "cos_$R(a)"});
  return operation(std::move(x));
}

Array tan(Array x) {
  static const Operation operation("tan", Types::floating,
                                   {nullptr, nullptr, "real_tan(a)", "tan_$R(a)"});
  return operation(std::move(x));
}

Array asin(Array x) {
  static const Operation operation("asin", Types::floating,
                                   {nullptr, nullptr, "real_asin(a)", "asin_$R(a)"});
  return operation(std::move(x));
}

Array acos(Array x) {
  static const Operation operation("acos", Types::floating,
                                   {nullptr, nullptr, "real_acos(a)", "acos_$R(a)"});
  return operation(std::move(x));
}

Array atan(Array x) {
  static const Operation operation("atan", Types::floating,
                                   {nullptr, nullptr, "real_atan(a)", "atan_$R(a)"});
  return operation(std::move(x));
}

Array sinh(Array x) {
  static const Operation operation("sinh", Types::floating,
                                   {nullptr, nullptr, "real_sinh(a)", "sinh_$R(a)"});
  return operation(std::move(x));
}

Array cosh(Array x) {
  static const Operation operation("cosh", Types::floating,
                                   {nullptr, nullptr, "real_cosh(a)", "cosh_$R(a)"});
  return operation(std::move(x));
}

Array tanh(Array x) {
  static const Operation operation("tanh", Types::floating,
                                   {nullptr, nullptr, "real_tanh(a)", "tanh_$R(a)"});
  return operation(std::move(x));
}

Array asinh(Array x) {
  static const Operation operation("asinh", Types::floating,
                                   {nullptr, nullptr, "real_asinh(a)", "asinh_$R(a)"});
  return operation(std::move(x));
}

Array acosh(Array x) {
  static const Operation operation("acosh", Types::floating,
                                   {nullptr, nullptr, "real_acosh(a)", "acosh_$R(a)"});
  return operation(std::move(x));
}

Array atanh(Array x) {
  static const Operation operation("atanh", Types::floating,
                                   {nullptr, nullptr, "real_atanh(a)", "atanh_$R(a)"});
  return operation(std::move(x));
}

Array cbrt(Array x) {
  static const Operation operation("cbrt", Types::floating,
                                   {nullptr, nullptr, "real_cbrt(a)", nullptr});
  return operation(std::move(x));
}

Array erf(Array x) {
  static const Operation operation("erf", Types::floating, {nullptr, nullptr, "erf(a)", nullptr});
  return operation(std::move(x));
}

Array logaddexp(Array a, Array b) {
  static const Operation operation("logaddexp", Types::floating,
                                   {nullptr, nullptr, "real_logaddexp_$R(a, b)", nullptr}, 2);
  return operation(std::move(a), std::move(b));
}

Array atan2(Array y, Array x) {
  static const Operation operation("atan2", Types::floating,
                                   {nullptr, nullptr, "real_atan2(a, b)", nullptr}, 2);
  return operation(std::move(y), std::move(x));
}

Array hypot(Array a, Array b) {
  static const Operation operation("hypot", Types::floating,
                                   {nullptr, nullptr, "abs_$R(($R2)(a, b))", nullptr}, 2);
  return operation(std::move(a), std::move(b));
}

Array copysign(Array magnitude, Array sign) {
  static const Operation operation("copysign", Types::floating,
                                   {nullptr, nullptr, "copysign(a, b)", nullptr}, 2);
  return operation(std::move(magnitude), std::move(sign));
}

Array nextafter(Array from, Array towards) {
  static const Operation operation("nextafter", Types::floating,
                                   {nullptr, nullptr, "nextafter(a, b)", nullptr}, 2);
  return operation(std::move(from), std::move(towards));
}

Array isfinite(Array x) {
  static const Operation operation(
      "isfinite", Types::predicate,
      {"1", "1", "fabs(a) < INFINITY", "fabs(a.x) < INFINITY && fabs(a.y) < INFINITY"});
  return operation(std::move(x));
}

Array isinf(Array x) {
  static const Operation operation(
      "isinf", Types::predicate,
      {"0", "0", "fabs(a) == INFINITY", "fabs(a.x) == INFINITY || fabs(a.y) == INFINITY"});
  return operation(std::move(x));
}

Array isnan(Array x) {
  static const Operation operation("isnan", Types::predicate,
                                   {"0", "0", "a != a", "a.x != a.x || a.y != a.y"});
  return operation(std::move(x));
}

Array signbit(Array x) {
  static const Operation operation("signbit", Types::predicate,
                                   {"0", "a < 0", "signbit(a) != 0", nullptr});
  return operation(std::move(x));
}

}  // namespace ndcl
