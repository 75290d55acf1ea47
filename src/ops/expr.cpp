#include "ndcl/ops/expr.hpp"

#include <fmt/format.h>

#include "core/promotion.hpp"
#include "ndcl/core/error.hpp"
#include "ops/expr_code.hpp"

namespace ndcl {

void ExprOptions::declare(Parameters& parameters) {
  parameters.add("code", code, "Such as 'x > 0 ? sqrt(x) : 0'. Integers become floating first.")
      .required = true;
}

Pointwise Expr::function(const ArraySpec& input) const {
  constexpr std::size_t max_code_bytes = 16 << 10;
  if (options().code.size() > max_code_bytes) {
    throw UsageError(
        fmt::format("expr: the code has {} bytes, and the most is {}; use several steps",
                    options().code.size(), max_code_bytes));
  }
  const DType dtype = averaging_type(input.dtype);
  const TranslatedCode code = translate_code(options().code, dtype);
  // On lines of its own, so that a comment ends with it and an error points into it.
  return {.description = Options::step,
          .output = code.dtype,
          .expression = fmt::format("(\n#line 1 \"expr\"\n{}\n)", code.expression),
          .input = dtype};
}

}  // namespace ndcl
