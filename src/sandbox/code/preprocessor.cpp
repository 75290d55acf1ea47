#include "sandbox/code/preprocessor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <deque>
#include <set>

#include "ndcl/core/error.hpp"
#include "sandbox/expression.hpp"

namespace ndcl::detail {
namespace {

constexpr std::size_t max_macro_tokens = 4'000'000;
constexpr int max_macro_nesting = 200;

std::string without_continuations(std::string_view source) {
  std::string text;
  for (const char letter : source) {
    if (letter == '\n' && text.ends_with('\\')) {
      text.pop_back();
    } else if (letter != '\r') {
      text += letter;
    }
  }
  return text;
}

/// Without the empty one at the end.
Tokens whole_tokens(std::string_view source) {
  constexpr std::array joined{
      "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=", "->", "##", "..", "..."};
  Tokens tokens;
  for (Token& token : tokens_of(source, false)) {
    if (token.text.empty()) break;
    if (token.kind == Token::sign && token.lead.empty() && !tokens.empty() &&
        std::ranges::count(joined, tokens.back().text + token.text) > 0) {
      tokens.back().text += token.text;
    } else {
      tokens.push_back(std::move(token));
    }
  }
  return tokens;
}

/// A line break within a block comment does not count.
bool starts_line(const Token& token) {
  const std::size_t comment_end = token.lead.rfind("*/");
  return token.lead.find('\n') < token.lead.find("/*") ||
         (comment_end != std::string::npos &&
          token.lead.find('\n', comment_end) != std::string::npos);
}

/// From what follows the name.
Macro macro_from(std::span<const Token> rest) {
  Macro macro;
  if (!rest.empty() && rest[0].text == "(" && rest[0].lead.empty()) {
    macro.parameters.emplace();
    for (rest = rest.subspan(1); !rest.empty() && rest[0].text != ")"; rest = rest.subspan(1)) {
      if (rest[0].text != ",")
        macro.parameters->push_back(rest[0].text == "..." ? "__VA_ARGS__" : rest[0].text);
    }
    rest = rest.subspan(std::min<std::size_t>(1, rest.size()));
  }
  macro.body.assign(rest.begin(), rest.end());
  return macro;
}

class MacroExpander {
 public:
  explicit MacroExpander(const std::map<std::string, Macro>& macros) : macros_(macros) {}

  Tokens expand(std::span<const Token> tokens, int depth = 0) {
    Tokens done;
    for (std::deque<Token> rest(tokens.begin(), tokens.end()); skip_ends(rest);) {
      Token token = take(rest);
      const auto macro = token.kind == Token::word ? macros_.find(token.text) : macros_.end();
      if (macro == macros_.end() || open_.contains(token.text) ||
          (macro->second.parameters && !(skip_ends(rest) && rest.front().text == "("))) {
        done.push_back(std::move(token));
        continue;
      }
      const Tokens body = substituted(macro->second, arguments_for(macro->second, rest), depth);
      made_ += body.size() + 1;
      if (made_ > max_macro_tokens || depth > max_macro_nesting) {
        throw UsageError(fmt::format("macros nest deeper than {} or give over {} tokens",
                                     max_macro_nesting, max_macro_tokens));
      }
      // A token without text marks the end of the macro that its lead names.
      open_.insert(token.text);
      rest.push_front({Token::sign, "", token.text});
      rest.insert(rest.begin(), body.begin(), body.end());
    }
    return done;
  }

 private:
  using Arguments = std::map<std::string, Tokens>;

  static Token take(std::deque<Token>& rest) {
    Token token = std::move(rest.front());
    rest.pop_front();
    return token;
  }

  /// Whether a token is left.
  bool skip_ends(std::deque<Token>& rest) {
    while (!rest.empty() && rest.front().text.empty()) open_.erase(take(rest).lead);
    return !rest.empty();
  }

  Arguments arguments_for(const Macro& macro, std::deque<Token>& rest) {
    Arguments arguments;
    if (!macro.parameters) return arguments;
    const std::vector<std::string>& names = *macro.parameters;
    for (const std::string& name : names) arguments[name];
    rest.pop_front();
    std::size_t index = 0;
    for (int depth = 1; skip_ends(rest);) {
      Token token = take(rest);
      depth += token.text == "(" ? 1 : token.text == ")" ? -1 : 0;
      if (depth == 0) break;
      if (depth == 1 && token.text == "," && index + 1 < names.size()) {
        ++index;
      } else if (!names.empty()) {
        arguments[names[index]].push_back(std::move(token));
      }
    }
    return arguments;
  }

  Tokens substituted(const Macro& macro, const Arguments& arguments, int depth) {
    const Tokens& body = macro.body;
    Tokens result;
    bool has_left = false;
    for (std::size_t i = 0; i < body.size(); ++i) {
      if (body[i].text == "##" || body[i].text == "#") continue;
      const bool joins_left = i > 0 && body[i - 1].text == "##";
      const bool joins_right = i + 1 < body.size() && body[i + 1].text == "##";
      const auto argument = arguments.find(body[i].text);
      const Tokens part = argument == arguments.end()        ? Tokens{body[i]}
                          : i > 0 && body[i - 1].text == "#" ? Tokens{{Token::sign, "\"\"", ""}}
                          : joins_left || joins_right        ? argument->second
                                                             : expand(argument->second, depth + 1);
      const bool pastes = joins_left && has_left && !part.empty() && result.back().text != ",";
      if (pastes) result.back().text += part.front().text;
      result.insert(result.end(), part.begin() + (pastes ? 1 : 0), part.end());
      has_left = !part.empty() || (joins_left && has_left);
    }
    return result;
  }

  const std::map<std::string, Macro>& macros_;
  std::set<std::string> open_;
  std::size_t made_ = 0;
};

class DirectiveReader {
 public:
  /// The macros that it has already count as given.
  explicit DirectiveReader(Preprocessed& result) : result_(result), expander_(result.macros) {
    for (const auto& [name, macro] : result.macros) given_.insert(name);
  }

  void read(std::span<const Token> rest) {
    while (!rest.empty()) {
      const bool is_directive = rest[0].text == "#";
      const auto end = std::find_if(rest.begin() + 1, rest.end(), [&](const Token& token) {
        return (is_directive || token.text == "#") && starts_line(token);
      });
      const std::span<const Token> part(rest.begin(), end);
      rest = rest.subspan(part.size());
      if (is_directive && part.size() > 1) obey(part[1].text, part.subspan(2));
      if (is_directive || !is_taken()) continue;
      std::ranges::move(expander_.expand(part), std::back_inserter(result_.tokens));
    }
  }

 private:
  enum class Branch { taken, awaited, over };

  [[nodiscard]] bool is_taken() const {
    return branches_.empty() || branches_.back() == Branch::taken;
  }

  void obey(const std::string& keyword, std::span<const Token> rest) {
    const auto chosen = [&] { return holds(keyword, rest) ? Branch::taken : Branch::awaited; };
    if (keyword.starts_with("if")) {
      branches_.push_back(is_taken() ? chosen() : Branch::over);
    } else if (keyword.starts_with("el") && !branches_.empty()) {
      branches_.back() = branches_.back() == Branch::awaited ? chosen() : Branch::over;
    } else if (keyword == "endif" && !branches_.empty()) {
      branches_.pop_back();
    } else if (keyword == "define" && is_taken() && !rest.empty()) {
      define(rest[0].text, macro_from(rest.subspan(1)));
    } else if (keyword == "undef" && is_taken() && !rest.empty()) {
      result_.macros.erase(rest[0].text);
      given_.erase(rest[0].text);
    }
  }

  void define(const std::string& name, Macro macro) {
    if (!given_.contains(name)) {
      result_.macros[name] = std::move(macro);
    } else if (text_of_tokens(result_.macros[name].body) != text_of_tokens(macro.body)) {
      result_.redefined.insert(name);
    }
  }

  bool is_defined(const std::string& name) {
    if (result_.macros.contains(name)) return true;
    if (name.starts_with("__") || name.starts_with("CL_") || name.starts_with("FP_"))
      result_.is_certain = false;
    return false;
  }

  bool holds(const std::string& keyword, std::span<const Token> rest) {
    if (keyword == "else" || rest.empty()) return true;
    if (keyword.ends_with("def")) return is_defined(rest[0].text) != keyword.ends_with("ndef");
    Tokens asked(rest.begin(), rest.end());
    for (std::size_t i = 0; i + 1 < asked.size(); ++i) {
      if (asked[i].text != "defined") continue;
      Token& name = asked[std::min(i + (asked[i + 1].text == "(" ? 2 : 1), asked.size() - 1)];
      name = {Token::whole, is_defined(name.text) ? "1" : "0", ""};
      asked[i] = {Token::sign, "+", ""};
    }
    try {
      const auto unknown = [&](const std::string& name) {
        return Number{is_defined(name) ? 1 : 0};
      };
      return evaluate(text_of_tokens(expander_.expand(asked)), unknown, false).back().value != 0;
    } catch (const UsageError&) {
      return result_.is_certain = false;
    }
  }

  Preprocessed& result_;
  MacroExpander expander_;
  std::set<std::string> given_;
  std::vector<Branch> branches_;
};

}  // namespace

Preprocessed::Preprocessed(std::string_view source, const Defines& defines) {
  std::string text;
  for (const auto& [name, value] : defines) text += fmt::format("#define {} {}\n", name, value);
  DirectiveReader(*this).read(whole_tokens(text));
  DirectiveReader(*this).read(whole_tokens(without_continuations(source)));
}

std::string text_of_tokens(std::span<const Token> tokens) {
  std::string text;
  for (const Token& token : tokens) text += (text.empty() ? "" : " ") + token.text;
  return text;
}

}  // namespace ndcl::detail
