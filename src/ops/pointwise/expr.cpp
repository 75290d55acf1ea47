#include "ndcl/ops/pointwise/expr.hpp"

#include <fmt/format.h>

#include "engines/code/translation.hpp"
#include "ndcl/core/error.hpp"
#include "ops/declarations.hpp"
#include "process/broadcast.hpp"
#include "process/conversion.hpp"

namespace ndcl {
namespace {

const Builtin<Expr> expr_step(Subject::pointwise);

/// A kernel has room for only so many arguments.
constexpr std::size_t max_operands = 16;

/// Gives the operand a variable that none of OpenCL's words can be, and returns how the code now
/// reads it.
std::string bind_operand(const std::string& name, const Operand& operand, const ArraySpec& data,
                         Pointwise& function) {
  std::string variable = "operand_" + name;
  const DType real = real_of(data.dtype);
  if (const auto& array = operand.array()) {
    check_broadcast("expr " + name, array->shape(), data.shape);
    function.arrays.push_back({variable, array});
    const DType given = array->dtype();
    return "(" + converted(variable, given, is_complex(given) ? complex_type(real) : real) + ")";
  }
  if (operand.numbers().size() != 1)
    throw UsageError(fmt::format("expr: {} is one number or an array, not a list", name));
  function.scalars.push_back({variable, real, operand.numbers().front()});
  return variable;
}

}  // namespace

void ExprOptions::declare(Parameters& parameters) {
  parameters.add("code", code, "Such as 'x > 0 ? sqrt(x) : 0'. Integers become floating first.")
      .required = true;
  parameters
      .add_family("", operands,
                  "A variable of the code: one number, or an array whose axes are each as long as "
                  "the data's or 1.")
      .is_per_element = true;
}

Pointwise Expr::function(const ArraySpec& input) const {
  const auto& [code, operands] = options();
  if (operands.size() > max_operands)
    throw UsageError(fmt::format("expr takes up to {} operands; use several steps", max_operands));
  DType dtype = averaging_type(input.dtype);
  for (const auto& [name, operand] : operands) {
    if (operand.array()) dtype = common_type(dtype, real_of(operand.array()->dtype()));
  }

  Pointwise function{.description = Options::step, .output = dtype, .expression = ""};
  std::vector<Token> tokens = tokens_for(Options::step, code, dtype);
  std::set<std::string> complex_names;
  for (const auto& [name, operand] : operands) {
    const std::string text = bind_operand(name, operand, {input.shape, dtype}, function);
    bind_variable(Options::step, tokens, name, text);
    if (operand.array() && is_complex(operand.array()->dtype())) complex_names.insert(text);
  }
  // C cannot convert one vector into another.
  if (is_complex(dtype) && dtype != input.dtype) {
    const std::string wide = converted("x", input.dtype, dtype);
    replace_variable(tokens, "x", wide);
    complex_names.insert(wide);
  } else {
    function.input = dtype;
  }
  const TranslatedCode translated = translate_code(Options::step, tokens, dtype, complex_names);
  function.output = translated.dtype;
  // On lines of its own, so that a comment ends with it and an error points into it.
  function.expression = fmt::format("(\n#line 1 \"expr\"\n{}\n)", translated.expression);
  return function;
}

}  // namespace ndcl
