#pragma once

#include <set>
#include <string>
#include <string_view>

#include "engines/code/tokens.hpp"
#include "ndcl/core/dtype.hpp"

namespace ndcl {

struct TranslatedCode {
  std::string expression;
  DType dtype;
};

/// Longer code compiles too slowly.
constexpr std::size_t max_code_bytes = 16 << 10;

/// The tokens of a step's code for values of a floating type, in which 1/2 is a half. Throws
/// UsageError if it is too long.
std::vector<Token> tokens_for(std::string_view step, std::string_view code, DType dtype);

/// Puts `text` wherever the name is a value's, and neither a function's nor a part's. Says whether
/// there was any such place.
bool replace_variable(std::vector<Token>& tokens, const std::string& name, const std::string& text);

/// The same for one that the user has given a value. Throws UsageError if the code lacks it.
void bind_variable(std::string_view step, std::vector<Token>& tokens, const std::string& name,
                   const std::string& text);

std::string spelled(const std::vector<Token>& tokens);

/// Turns an expression into OpenCL C for an `x` of a floating type. OpenCL knows a complex value
/// only as a vector, whose parts it would treat one by one. `complex_names` are the other variables
/// and functions that give one. Throws UsageError for what has no meaning for a complex value.
TranslatedCode translate_code(std::string_view step, const std::vector<Token>& tokens, DType dtype,
                              std::set<std::string> complex_names = {});

}  // namespace ndcl
