#include "engines/code/translation.hpp"

#include <fmt/format.h>

#include <array>

#include <algorithm>
#include "core/promotion.hpp"
#include "core/text.hpp"
#include "engines/code/division.hpp"
#include "engines/code/terms.hpp"
#include "engines/code/tokens.hpp"
#include "ndcl/core/error.hpp"

namespace ndcl {
namespace {

/// Compilers stop at 256 brackets, and the translation adds some.
constexpr int max_nesting = 200;

/// How tightly one of C's binary operators binds, from 1; 0 for any other token.
int binding_of(std::string_view sign) {
  constexpr std::array levels{"||",    "&&",        "|",     "^",   "&",
                              "== !=", "< > <= >=", "<< >>", "+ -", "* / %"};
  for (std::size_t level = 0; level < levels.size(); ++level) {
    if (std::ranges::count(split(levels.at(level), ' '), sign) > 0)
      return static_cast<int>(level) + 1;
  }
  return 0;
}

/// Reads one expression of C without assignments.
class CodeParser {
 public:
  /// The token at which the code stops being one.
  struct Stuck {
    std::string token;
  };

  CodeParser(const std::vector<Token>& tokens, DType dtype,
             const std::set<std::string>& complex_names)
      : next_(tokens.begin()), rules_(dtype), complex_names_(complex_names) {}

  Term whole_code() {
    Term term = conditional();
    expect("");
    return term;
  }

 private:
  bool takes(std::string_view sign) {
    if (next_->kind != Token::sign || next_->text != sign) return false;
    if (!sign.empty()) ++next_;
    return true;
  }

  void expect(std::string_view sign) {
    if (!takes(sign)) throw Stuck{next_->text};
  }

  std::string take_word() {
    if (next_->kind != Token::word) throw Stuck{next_->text};
    return next_++->text;
  }

  Term nested(Term (CodeParser::*read)()) {
    if (++depth_ > max_nesting)
      throw UsageError(
          fmt::format("the code nests more than {} deep; use several steps", max_nesting));
    Term term = (this->*read)();
    --depth_;
    return term;
  }

  Term conditional() {
    Term condition = binary(1);
    if (!takes("?")) return condition;
    const Term yes = nested(&CodeParser::conditional);
    expect(":");
    return rules_.choice(condition, yes, nested(&CodeParser::conditional));
  }

  Term binary(int least_binding) {
    Term left = prefixed();
    while (binding_of(next_->text) >= least_binding) {
      const std::string sign = next_++->text;
      left = rules_.binary(left, sign, binary(binding_of(sign) + 1));
    }
    return left;
  }

  /// It keeps the white space before it, so that the compiler's messages name the user's lines.
  Term prefixed() {
    const std::string lead = next_->lead;
    Term term = bare_prefixed();
    term.code.insert(0, lead);
    return term;
  }

  Term bare_prefixed() {
    for (const std::string sign : {"-", "+", "!", "~"}) {
      if (takes(sign)) return TermRules::unary(sign, nested(&CodeParser::prefixed));
    }
    if (next_->text != "(" || !TermRules::is_type(next_[1].text)) return with_parts(primary());

    expect("(");
    std::string type = take_word();
    while (!takes(")")) type += " " + take_word();
    const bool is_literal =
        TermRules::cast(type, {Term::whole, ""}).kind == Term::vector && takes("(");
    if (!is_literal) return TermRules::cast(type, nested(&CodeParser::prefixed));
    std::string list;
    for (const Term& lane : arguments()) list += (list.empty() ? "" : ",") + lane.code;
    return with_parts({Term::vector, fmt::format("(({})({}))", type, list)});
  }

  Term with_parts(Term term) {
    while (takes(".")) term = TermRules::part(term, take_word());
    return term;
  }

  Term primary() {
    if (takes("(")) {
      const Term inner = nested(&CodeParser::conditional);
      expect(")");
      return {inner.kind, "(" + inner.code + ")"};
    }
    if (next_->kind == Token::whole) return {Term::whole, next_++->text};
    if (next_->kind == Token::fraction) return {Term::real, next_++->text};
    const std::string name = take_word();
    Term term = takes("(") ? rules_.call(name, arguments()) : Term{Term::real, name};
    if (complex_names_.contains(name)) term.kind = Term::complex;
    return term;
  }

  /// After the opening bracket.
  std::vector<Term> arguments() {
    std::vector<Term> terms;
    while (!takes(")")) {
      if (!terms.empty()) expect(",");
      terms.push_back(nested(&CodeParser::conditional));
    }
    return terms;
  }

  std::vector<Token>::const_iterator next_;
  TermRules rules_;
  const std::set<std::string>& complex_names_;
  int depth_ = 0;
};

}  // namespace

std::vector<Token> tokens_for(std::string_view step, std::string_view code, DType dtype) {
  if (code.size() > max_code_bytes) {
    throw UsageError(fmt::format("{}: the code has {} bytes, and the most is {}; use several steps",
                                 step, code.size(), max_code_bytes));
  }
  const bool is_single = real_of(dtype) == DType::float32;
  std::vector<Token> tokens = tokens_of(code, is_single);
  keep_fractions(tokens, is_single ? "1.0f" : "1.0");
  return tokens;
}

bool replace_variable(std::vector<Token>& tokens, const std::string& name,
                      const std::string& text) {
  bool is_used = false;
  for (std::size_t i = 0; i + 1 < tokens.size(); ++i) {
    const bool is_value = tokens[i].kind == Token::word && tokens[i + 1].text != "(" &&
                          (i == 0 || tokens[i - 1].text != ".");
    if (!is_value || tokens[i].text != name) continue;
    tokens[i].text = text;
    is_used = true;
  }
  return is_used;
}

void bind_variable(std::string_view step, std::vector<Token>& tokens, const std::string& name,
                   const std::string& text) {
  if (name == "x") throw UsageError(fmt::format("{}: x is the data; choose another name", step));
  if (!replace_variable(tokens, name, text))
    throw UsageError(
        fmt::format("{} has no parameter '{}', nor does its code use that", step, name));
}

std::string spelled(const std::vector<Token>& tokens) {
  std::string text;
  for (const Token& token : tokens) text += token.lead + token.text;
  return text;
}

TranslatedCode translate_code(std::string_view step, const std::vector<Token>& tokens, DType dtype,
                              std::set<std::string> complex_names) {
  if (is_complex(dtype)) complex_names.insert("x");
  try {
    const Term term =
        blaming(step, [&] { return CodeParser(tokens, dtype, complex_names).whole_code(); });
    if (!is_complex(dtype) && term.kind != Term::complex) return {term.code, dtype};
    return {blaming(step, [&] { return TermRules(dtype).as_complex(term).code; }),
            complex_type(dtype)};
  } catch (const CodeParser::Stuck& stuck) {
    // With real values all of C means what it says, so the compiler can judge the rest.
    if (complex_names.empty()) return {spelled(tokens), dtype};
    throw UsageError(fmt::format(
        "{}: for complex values the code must be one expression without assignments, and this one "
        "stops being so at {}",
        step, stuck.token.empty() ? "its end" : "'" + stuck.token + "'"));
  }
}

}  // namespace ndcl
