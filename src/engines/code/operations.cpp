#include "engines/code/operations.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <vector>

namespace ndcl {
namespace {

using Tokens = std::span<const Token>;

/// Up to and with the bracket that closes the first token.
Tokens bracketed(Tokens tokens) {
  std::size_t length = 0;
  for (int depth = 0; length < tokens.size() && (length == 0 || depth > 0); ++length)
    depth += tokens[length].text == "(" ? 1 : tokens[length].text == ")" ? -1 : 0;
  return tokens.first(length);
}

/// From the least to the greatest number in a loop's head, or 0 if none is a bound.
double range_in(Tokens head, const std::map<std::string, double>& numbers) {
  double least = 0;
  double greatest = 0;
  for (std::size_t i = 1; i < head.size(); ++i) {
    const auto named = numbers.find(head[i].text);
    const bool is_number = head[i].kind == Token::whole || head[i].kind == Token::fraction;
    // Under a locale with a decimal comma, only the fraction is lost.
    const double value = is_number                ? std::strtod(head[i].text.c_str(), nullptr)
                         : named != numbers.end() ? std::abs(named->second)
                                                  : 0;
    double& end = head[i - 1].text == "-" ? least : greatest;
    end = std::max(end, value);
  }
  return greatest > 1 || (greatest > 0 && least > 0) ? least + greatest + 1 : 0;
}

}  // namespace

double count_operations(Tokens tokens, const std::map<std::string, double>& numbers,
                        double usual_rounds) {
  struct Loop {
    int braces;
    /// With those of the loops around it.
    double rounds;
  };
  std::vector<Loop> loops{{-1, 1}};
  int braces = 0;
  double operations = 0;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const std::string& text = tokens[i].text;
    if (text == "for" || text == "while" || text == "do") {
      const Tokens head = text == "do" ? Tokens() : bracketed(tokens.subspan(i + 1));
      const double range = range_in(head, numbers);
      loops.push_back({braces, loops.back().rounds * (range > 0 ? range : usual_rounds)});
      i += head.size();
    }
    // Half of the tokens are brackets and the like.
    operations += loops.back().rounds / 2;
    braces += text == "{" ? 1 : text == "}" ? -1 : 0;
    const bool goes_on = i + 1 < tokens.size() && tokens[i + 1].text == "else";
    const bool ends_statement = (text == ";" || text == "}") && !goes_on;
    while (ends_statement && loops.size() > 1 && loops.back().braces >= braces) loops.pop_back();
  }
  return operations;
}

}  // namespace ndcl
