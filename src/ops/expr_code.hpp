#pragma once

#include <string>
#include <string_view>

#include "ndcl/core/dtype.hpp"

namespace ndcl {

struct TranslatedCode {
  std::string expression;
  DType dtype;
};

/// Turns the code of `expr` into OpenCL C for an `x` of a floating type. OpenCL knows a complex
/// value only as a vector, whose parts it would treat one by one. Throws UsageError for what has no
/// meaning for a complex value.
TranslatedCode translate_code(std::string_view code, DType dtype);

}  // namespace ndcl
