#include "process/conversion.hpp"

#include <fmt/format.h>

#include "data/host_cast.hpp"
#include "ndcl/array/compile.hpp"
#include "ndcl/core/error.hpp"
#include "process/lazy/formula_op.hpp"
#include "runtime/signature.hpp"

namespace ndcl {
namespace {

bool narrows(DType from, DType to) {
  return is_integer(to) && is_floating(from) && size_of(to) <= 2;
}

}  // namespace

void require_real(std::string_view step, DType dtype) {
  if (!is_complex(dtype)) return;
  throw UsageError(
      fmt::format("{} takes real values, not {}; put abs, real, imag or phase before it", step,
                  name_of(dtype)));
}

std::string converted(std::string_view value, DType from, DType to) {
  const std::string type = opencl_type(to);
  if (from == to) return std::string(value);
  if (to == DType::boolean) return fmt::format("({} != 0)", value);
  if (narrows(from, to)) return fmt::format("NARROWED({}, {}, {})", value, opencl_type(from), type);
  if (is_integer(to) && is_floating(from))
    return fmt::format("(isnan({0}) ? 0 : convert_{1}_sat_rte({0}))", value, type);
  if (is_integer(to)) return fmt::format("convert_{}_sat({})", type, value);
  if (is_complex(from)) return fmt::format("convert_{}({})", type, value);
  return fmt::format(fmt::runtime(is_complex(to) ? "({})({}, 0)" : "({})({})"), type, value);
}

Pointwise conversion(DType from, DType to) {
  Pointwise function{fmt::format("to {}", name_of(to)), to, converted("x", from, to)};
  if (from != to && is_floating(to) && !is_complex(to)) function.meaning = detail::Meaning::cast;
  if (narrows(from, to)) function.meaning = detail::Meaning::narrowing;
  return function;
}

Array converted(Array x, DType to) {
  if (x.dtype() == to) return x;
  const Pointwise own = conversion(x.dtype(), to);
  const auto& op = detail::FormulaOp::of({.description = own.description,
                                          .output = to,
                                          .expression = own.expression,
                                          .parameters = {{"x", x.dtype()}},
                                          .meaning = own.meaning});
  return apply_formula(op, std::span(&x, 1));
}

void convert(PlanBuilder& builder, DType to) {
  if (builder.spec().dtype != to) builder.add(conversion(builder.spec().dtype, to));
}

Operand narrowed(const Operand& operand, DType to) {
  if (!operand.array() || operand.is_given_at_run()) return operand;
  return cast_on_host(*operand.array(), to);
}

Pipeline use_as(const Operand& operand, DType to) {
  if (!is_complex(to))
    require_real(fmt::format("cast to={}", name_of(to)), operand.array()->dtype());
  return compile([narrow = narrowed(operand, to), to](const Array& /*input*/) {
    return converted(narrow.as_array(), to);
  });
}

Pointwise scaling(std::string description, DType dtype, double factor) {
  return {
      std::move(description),  dtype, "x * factor", {{"factor", real_of(dtype), factor}}, {}, {},
      detail::Meaning::product};
}

}  // namespace ndcl
