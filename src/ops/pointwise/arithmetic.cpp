#include "ndcl/ops/pointwise/arithmetic.hpp"

#include <fmt/format.h>

#include "ndcl/core/error.hpp"
#include "ops/declarations.hpp"
#include "process/broadcast.hpp"
#include "process/conversion.hpp"
#include "runtime/signature.hpp"

namespace ndcl {
namespace {

const Builtin<Add, Subtract, Multiply, Divide> arithmetic_steps(Subject::pointwise);

Pointwise arithmetic(std::string_view step, ArithmeticKind kind, const Operand& operand,
                     const ArraySpec& input) {
  const DType given =
      operand.array() ? operand.array()->dtype() : real_of(averaging_type(input.dtype));
  const DType dtype = common_type(input.dtype, given);
  const bool scales = kind == ArithmeticKind::multiply || kind == ArithmeticKind::divide;
  const std::string x = converted("x", input.dtype, dtype);
  const std::string value =
      converted("value", given, scales && !is_complex(given) ? real_of(dtype) : dtype);

  Pointwise function{std::string(step), dtype,
                     scales && is_complex(given)
                         ? fmt::format("{}_{}({}, {})", step, opencl_type(real_of(dtype)), x, value)
                         : fmt::format("{} {} {}", x, "+-*/"[static_cast<int>(kind)], value)};
  if (kind == ArithmeticKind::multiply) function.meaning = detail::Meaning::product;
  if (kind == ArithmeticKind::divide) function.meaning = detail::Meaning::quotient;
  if (operand.array()) {
    check_broadcast(step, operand.array()->shape(), input.shape);
    function.arrays = {{"value", operand.array()}};
  } else if (operand.numbers().size() == 1) {
    function.scalars = {{"value", given, operand.numbers().front()}};
  } else {
    throw UsageError(fmt::format("{}: value is one number or an array, not a list", step));
  }
  return function;
}

}  // namespace

template <ArithmeticKind Kind>
void ArithmeticOptions<Kind>::declare(Parameters& parameters) {
  Parameter& operand = parameters.add(
      "value", value, "One number, or an array whose axes are each as long as the data's or 1.");
  operand.required = operand.is_per_element = true;
}

template <ArithmeticKind Kind>
Pointwise Arithmetic<Kind>::function(const ArraySpec& input) const {
  return arithmetic(ArithmeticOptions<Kind>::step, Kind, this->options().value, input);
}

template struct ArithmeticOptions<ArithmeticKind::add>;
template class Arithmetic<ArithmeticKind::add>;
template struct ArithmeticOptions<ArithmeticKind::subtract>;
template class Arithmetic<ArithmeticKind::subtract>;
template struct ArithmeticOptions<ArithmeticKind::multiply>;
template class Arithmetic<ArithmeticKind::multiply>;
template struct ArithmeticOptions<ArithmeticKind::divide>;
template class Arithmetic<ArithmeticKind::divide>;

}  // namespace ndcl
