#include "ndcl/ops/pointwise/elementary.hpp"

#include <fmt/format.h>

#include <cmath>

#include "ndcl/core/error.hpp"
#include "ops/declarations.hpp"
#include "process/conversion.hpp"
#include "runtime/signature.hpp"

namespace ndcl {
namespace {

const Builtin<Negate, Abs, Real, Imag, Phase, Conj, Pow, Log> elementary_steps(Subject::pointwise);

/// In kernels/core/real_functions.cl, or its twin in complex_functions.cl.
std::string function_for(std::string_view name, DType dtype) {
  return is_complex(dtype) ? fmt::format("{}_{}", name, opencl_type(real_of(dtype)))
                           : fmt::format("real_{}", name);
}

Pointwise unary(UnaryKind kind, DType dtype) {
  const DType floating = averaging_type(dtype);
  const DType real = real_of(floating);
  const std::string x = converted("x", dtype, floating);
  const bool has_parts = is_complex(dtype);
  switch (kind) {
    case UnaryKind::negate:
      return {"", floating, fmt::format("-{}", x)};
    case UnaryKind::abs:
      return {"", real,
              has_parts ? function_for("abs", dtype) + "(x)" : fmt::format("fabs({})", x)};
    case UnaryKind::phase:
      return {"", real,
              has_parts ? "real_atan2(x.y, x.x)"
                        : fmt::format("real_atan2(({})0, {})", opencl_type(real), x)};
    case UnaryKind::real:
      return {"", real_of(dtype), has_parts ? "x.x" : "x"};
    case UnaryKind::imag:
      return {"", real_of(dtype), has_parts ? "x.y" : "0"};
    default:
      return {"", dtype, has_parts ? fmt::format("({})(x.x, -x.y)", opencl_type(dtype)) : "x"};
  }
}

}  // namespace

template <UnaryKind Kind>
Pointwise Unary<Kind>::function(const ArraySpec& input) const {
  Pointwise function = unary(Kind, input.dtype);
  function.description = UnaryOptions<Kind>::step;
  return function;
}

template class Unary<UnaryKind::negate>;
template class Unary<UnaryKind::abs>;
template class Unary<UnaryKind::real>;
template class Unary<UnaryKind::imag>;
template class Unary<UnaryKind::phase>;
template class Unary<UnaryKind::conj>;

void PowOptions::declare(Parameters& parameters) {
  parameters.add("exponent", exponent, "The power.").required = true;
}

Pointwise Pow::function(const ArraySpec& input) const {
  const DType dtype = averaging_type(input.dtype);
  const double exponent = options().exponent.value();
  const std::string x = converted("x", input.dtype, dtype);
  // The two commonest powers are exact this way, and many times faster.
  if (!is_complex(dtype) && exponent == 2)
    return {Options::step, dtype, fmt::format("{0} * {0}", x)};
  if (!is_complex(dtype) && exponent == 0.5)
    return {Options::step, dtype, fmt::format("sqrt({})", x)};
  return {Options::step,
          dtype,
          fmt::format("{}({}, exponent)", function_for("pow", dtype), x),
          {{"exponent", real_of(dtype), exponent}}};
}

void LogOptions::declare(Parameters& parameters) {
  parameters.add("base", base, "By default e.", {.min = 0});
}

Pointwise Log::function(const ArraySpec& input) const {
  if (options().base == 0 || options().base == 1)
    throw UsageError("log: the base cannot be 0 or 1");
  const DType dtype = averaging_type(input.dtype);
  return {Options::step,
          dtype,
          fmt::format("{}({}) / divisor", function_for("log", dtype),
                      converted("x", input.dtype, dtype)),
          {{"divisor", real_of(dtype), options().base ? std::log(*options().base) : 1}}};
}

}  // namespace ndcl
