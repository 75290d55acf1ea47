#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ndcl {

struct Token {
  enum Kind { word, whole, fraction, sign } kind;
  std::string text;
  /// The white space and the comments before it.
  std::string lead;
};

/// The tokens of C, and last an empty sign. With `is_single`, 0.5 turns into 0.5f: as a double it
/// would make pow(x, 0.5) ambiguous, and a GPU slow.
std::vector<Token> tokens_of(std::string_view code, bool is_single);

}  // namespace ndcl
