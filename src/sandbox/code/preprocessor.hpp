#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <set>
#include "engines/code/tokens.hpp"
#include "ndcl/runtime/clapp.hpp"

namespace ndcl::detail {

using Tokens = std::vector<Token>;

struct Macro {
  std::optional<std::vector<std::string>> parameters;
  Tokens body;
};

/// A source after C's preprocessor. No driver gives that out, and what a kernel does with its
/// arrays shows only there. Mistakes are left to the compiler.
struct Preprocessed {
  /// The includes must be written in. Throws UsageError if macros nest or multiply without measure.
  Preprocessed(std::string_view source, const Defines& defines);

  /// Operators such as += and -> are one token each.
  Tokens tokens;
  /// As they are at the end.
  std::map<std::string, Macro> macros;
  /// The given macros that the source defines otherwise, without an #undef. They keep the given
  /// value.
  std::set<std::string> redefined;
  /// False if a condition asks for a macro that some compilers have of their own.
  bool is_certain = true;
};

/// With a space between each two.
std::string text_of_tokens(std::span<const Token> tokens);

}  // namespace ndcl::detail
