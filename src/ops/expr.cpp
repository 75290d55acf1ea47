#include "ndcl/ops/expr.hpp"

#include <fmt/format.h>

#include <cctype>
#include <charconv>

#include "core/text.hpp"
#include "ops/conversion.hpp"
#include "runtime/signature.hpp"

namespace ndcl {
namespace {

/// Turns 0.5 into 0.5f. As a double it would make pow(x, 0.5) ambiguous, and a GPU slow.
std::string with_float_literals(std::string_view code) {
  std::string result;
  while (!code.empty()) {
    const bool may_start =
        (result.empty() || !is_word_part(result.back())) &&
        (code[0] == '.' || std::isdigit(static_cast<unsigned char>(code[0])) != 0);
    double value = 0;
    const char* const end = may_start
                                ? std::from_chars(code.data(), code.data() + code.size(), value).ptr
                                : code.data();
    const std::string_view number(code.data(), end);
    result += code.substr(0, std::max<std::size_t>(1, number.size()));
    code.remove_prefix(std::max<std::size_t>(1, number.size()));
    if (number.find_first_of(".eE") != std::string_view::npos &&
        (code.empty() || !is_word_part(code[0])))
      result += 'f';
  }
  return result;
}

}  // namespace

void ExprOptions::declare(Parameters& parameters) {
  parameters.add("code", code, "Such as 'x > 0 ? sqrt(x) : 0'. Integers become floating first.")
      .required = true;
}

Pointwise Expr::function(const ArraySpec& input) const {
  const DType dtype = averaging_type(input.dtype);
  const std::string type = opencl_type(dtype);
  // On lines of its own, so that a comment ends with it and an error points into it.
  const std::string code = fmt::format(
      "(\n#line 1 \"expr\"\n{}\n)",
      real_of(dtype) == DType::float32 ? with_float_literals(options().code) : options().code);
  // OpenCL would put a real result in both parts.
  const std::string value =
      is_complex(dtype)
          ? fmt::format("({0})((({0}){1}).x, vec_step{1} == 1 ? 0 : (({0}){1}).y)", type, code)
          : code;
  return {.description = Options::step, .output = dtype, .expression = value, .input = dtype};
}

}  // namespace ndcl
