#include "engines/reduce_unrolled.hpp"

#include <fmt/format.h>

#include "runtime/signature.hpp"

namespace ndcl {
namespace {

/// OpenCL C that takes `x` into `all`, if that is all that a reduction does.
std::string_view combination_for(Summary op, DType dtype) {
  if (op == Summary::sum || op == Summary::mean) return "all + x";
  if (op == Summary::min) return "all < x || all != all ? all : x";
  if (op == Summary::max) return "all > x || all != all ? all : x";
  return op == Summary::product && !is_complex(dtype) ? "all * x" : "";
}

/// The order of a floating sum must not depend on the array's size, or slabs would change it. Each
/// length takes a kernel of its own, which only many results repay.
bool pays_to_unroll(Summary op, DType dtype, const AxisLines& lines) {
  const bool is_exact = !is_floating(dtype) || op == Summary::min || op == Summary::max;
  if (!is_exact) return lines.length <= 4;
  return lines.length <= (lines.inner == 1 ? 8 : 4) && lines.count() >= 1 << 16;
}

}  // namespace

std::optional<fusion::Value> summarise_unrolled(detail::Planner& planner,
                                                const fusion::Value& input, Summary op,
                                                const AxisLines& lines, const Shape& result) {
  const DType dtype = input.spec.dtype;
  const std::string_view combination = combination_for(op, dtype);
  if (combination.empty() || !pays_to_unroll(op, dtype, lines)) return {};

  const auto& [inner, length, outer] = lines;
  fusion::Formula formula{
      .description = fmt::format("reduce {}", name_of(op)),
      .output = dtype,
      .expression = op == Summary::mean ? fmt::format("all / {}", length) : "all",
      .work = static_cast<double>(length),
      .statements = fmt::format("{} all = x0, x;", opencl_type(dtype)),
      .is_unrolled = true};
  std::vector<fusion::Value> slices;
  for (std::size_t i = 0; i < length; ++i) {
    formula.parameters.push_back({fmt::format("x{}", i), dtype});
    if (i > 0) formula.statements += fmt::format(" x = x{}; all = {};", i, combination);
    slices.push_back(planner.view("",
                                  {{inner, inner, 1},
                                   {1, length, inner, static_cast<std::int64_t>(i)},
                                   {outer, outer, inner * length}},
                                  result, {input}));
  }
  return planner.function(std::make_shared<fusion::Formula>(std::move(formula)), std::move(slices));
}

}  // namespace ndcl
