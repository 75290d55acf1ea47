#include "engines/code/tokens.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "core/text.hpp"

namespace ndcl {
namespace {

std::size_t lead_length(std::string_view code) {
  for (std::size_t at = 0;;) {
    at = std::min(code.find_first_not_of(" \t\r\n", at), code.size());
    const std::string_view start = code.substr(at, 2);
    if (start != "//" && start != "/*") return at;
    const std::string_view end = start == "//" ? "\n" : "*/";
    at = std::min(code.find(end, at + 2), code.size() - end.size()) + end.size();
  }
}

Token number_at(std::string_view code) {
  const std::string_view exponents = to_lower(code.substr(0, 2)) == "0x" ? "pP" : "eE";
  std::size_t length = 1;
  bool is_fraction = code[0] == '.';
  for (; length < code.size(); ++length) {
    const char next = code[length];
    const bool follows_exponent = exponents.find(code[length - 1]) != std::string_view::npos;
    if (!is_word_part(next) && next != '.' && !(follows_exponent && (next == '+' || next == '-')))
      break;
    is_fraction = is_fraction || next == '.' || follows_exponent;
  }
  return {is_fraction ? Token::fraction : Token::whole, std::string(code.substr(0, length)), ""};
}

/// Of a string or a character in quotes; 0 if there is none.
std::size_t literal_length(std::string_view code) {
  if (code[0] != '"' && code[0] != '\'') return 0;
  for (std::size_t at = 1; at < code.size() && code[at] != '\n'; at += code[at] == '\\' ? 2 : 1) {
    if (code[at] == code[0]) return at + 1;
  }
  return 0;
}

Token token_at(std::string_view code) {
  const auto has_digit_at = [&](std::size_t at) {
    return at < code.size() && std::isdigit(static_cast<unsigned char>(code[at])) != 0;
  };
  if (has_digit_at(code[0] == '.' ? 1 : 0)) return number_at(code);
  if (is_word_part(code[0]))
    return {Token::word, {code.begin(), std::ranges::find_if_not(code, is_word_part)}, ""};
  if (const std::size_t length = literal_length(code); length > 0)
    return {Token::sign, std::string(code.substr(0, length)), ""};
  constexpr std::array pairs{"<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "++", "--"};
  const bool is_pair = std::ranges::count(pairs, code.substr(0, 2)) > 0;
  return {Token::sign, std::string(code.substr(0, is_pair ? 2 : 1)), ""};
}

}  // namespace

std::vector<Token> tokens_of(std::string_view code, bool is_single) {
  std::vector<Token> tokens;
  for (;;) {
    const std::string_view lead = code.substr(0, lead_length(code));
    code.remove_prefix(lead.size());
    Token& token = tokens.emplace_back(code.empty() ? Token{Token::sign, "", ""} : token_at(code));
    token.lead = lead;
    if (code.empty()) return tokens;
    code.remove_prefix(token.text.size());
    const bool has_suffix = std::isalpha(static_cast<unsigned char>(token.text.back())) != 0;
    if (is_single && token.kind == Token::fraction && !has_suffix) token.text += 'f';
  }
}

}  // namespace ndcl
