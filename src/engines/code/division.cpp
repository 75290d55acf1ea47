#include "engines/code/division.hpp"

#include <algorithm>
#include <set>
#include <span>

#include "core/text.hpp"
#include "engines/code/terms.hpp"

namespace ndcl {
namespace {

bool is_one_of(const Token& token, std::string_view list) {
  return std::ranges::count(split(list, ' '), token.text) > 0;
}

int depth_change(const Token& token) {
  return is_one_of(token, "( [ {") ? 1 : is_one_of(token, ") ] }") ? -1 : 0;
}

std::set<std::string> whole_variables(const std::vector<Token>& tokens) {
  std::set<std::string> names{"taps"};
  for (auto type = tokens.begin(); type + 1 != tokens.end(); ++type) {
    if (!is_one_of(*type,
                   "bool char uchar short ushort int uint long ulong size_t signed unsigned"))
      continue;
    int depth = 0;
    for (auto next = type + 1; next != tokens.end() && next->text != ";" && depth >= 0; ++next) {
      const bool is_declared = next == type + 1 || (depth == 0 && next[-1].text == ",");
      if (is_declared && next->kind == Token::word) names.insert(next->text);
      depth += depth_change(*next);
    }
  }
  return names;
}

/// The product that ends the code, without the places that `at` and `tap` are given.
std::vector<Token> last_product(std::span<const Token> code) {
  std::vector<Token> product;
  std::vector<std::size_t> group_ends;
  for (auto token = code.rbegin(); token != code.rend(); ++token) {
    const int change = depth_change(*token);
    const bool goes_on = token->kind == Token::sign ? is_one_of(*token, "* / % . ! ~ ) ]")
                                                    : !is_one_of(*token, "return else");
    if (group_ends.empty() && !goes_on) break;
    if (change < 0) group_ends.push_back(product.size());
    product.push_back(*token);
    if (change <= 0) continue;
    if (token + 1 != code.rend() && is_one_of(token[1], "at tap if for while"))
      product.resize(group_ends.back());
    group_ends.pop_back();
  }
  return product;
}

}  // namespace

void keep_fractions(std::vector<Token>& tokens, const std::string& one) {
  const std::set<std::string> wholes = whole_variables(tokens);
  const auto is_typed = [&](const Token& token) {
    return wholes.contains(token.text) || TermRules::is_type(token.text) ||
           token.text.starts_with("convert_") || token.text.starts_with("as_");
  };
  int indices = 0;
  for (std::size_t i = 0; i + 1 < tokens.size(); ++i) {
    indices += tokens[i].text == "[" ? 1 : tokens[i].text == "]" ? -1 : 0;
    if (tokens[i].text != "/" || tokens[i + 1].text == "=" || indices > 0) continue;
    const std::vector<Token> numerator = last_product(std::span(tokens).first(i));
    if (tokens[i + 1].text != "taps" && std::ranges::any_of(numerator, is_typed)) continue;
    tokens.insert(tokens.begin() + static_cast<std::ptrdiff_t>(i),
                  {{Token::sign, "*", " "}, {Token::fraction, one, ""}});
    i += 2;
  }
}

}  // namespace ndcl
