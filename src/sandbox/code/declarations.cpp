#include "sandbox/code/declarations.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "ndcl/core/error.hpp"

namespace ndcl::detail {
namespace {

/// As Clang's.
constexpr std::size_t max_bracket_nesting = 256;

bool is_one_of(const std::string& text, std::string_view signs) {
  return text.size() == 1 && signs.find(text[0]) != std::string_view::npos;
}

std::vector<std::size_t> partners_in(const Tokens& tokens) {
  std::vector<std::size_t> partners(tokens.size());
  std::iota(partners.begin(), partners.end(), 0);
  std::vector<std::size_t> open;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (is_one_of(tokens[i].text, "([{")) open.push_back(i);
    if (open.size() > max_bracket_nesting)
      throw UsageError(fmt::format("brackets nest deeper than {}", max_bracket_nesting));
    if (!is_one_of(tokens[i].text, ")]}") || open.empty()) continue;
    std::swap(partners[i], partners[open.back()]);
    open.pop_back();
  }
  return partners;
}

Tokens without_attributes(Tokens tokens) {
  const std::vector<std::size_t> partners = partners_in(tokens);
  Tokens kept;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const std::string& word = tokens[i].text;
    if ((word.starts_with("__attribute") || word == "_Pragma") && i + 1 < tokens.size()) {
      i = std::max(i, partners[i + 1]);
    } else if (word != "const" && word != "volatile" && !word.ends_with("restrict")) {
      kept.push_back(std::move(tokens[i]));
    }
  }
  return kept;
}

}  // namespace

Declarations::Declarations(Tokens tokens)
    : tokens_(without_attributes(std::move(tokens))), partners_(partners_in(tokens_)) {
  for (std::size_t i = 0, first = 0; i < tokens_.size(); i = std::max(i, partner(i)) + 1) {
    if (text(i) == "{" && text(i - 1) == ")") {
      add_function(std::exchange(first, partner(i) + 1), i);
    } else if (text(i) == ";") {
      const bool is_typedef = text(first) == "typedef";
      for (const Member& one : declared_in(first + (is_typedef ? 1 : 0), i)) {
        if (is_typedef && !one.is_array) typedefs_[one.name] = one.type;
      }
      first = i + 1;
    }
  }
}

const std::string& Declarations::text(std::size_t place) const {
  static const std::string nothing;
  return place < tokens_.size() ? tokens_[place].text : nothing;
}

bool Declarations::is_word(std::size_t place) const {
  return place < tokens_.size() && tokens_[place].kind == Token::word;
}

std::vector<std::size_t> Declarations::item_ends(std::size_t open) const {
  std::vector<std::size_t> ends;
  for (std::size_t i = open + 1; i < partner(open); i = std::max(i, partner(i)) + 1) {
    if (text(i) == ",") ends.push_back(i);
  }
  ends.push_back(partner(open));
  return ends;
}

void Declarations::add_function(std::size_t first, std::size_t open) {
  const std::size_t list = partner(open - 1);
  if (list <= first) return;
  Function function{{}, open, partner(open)};
  for (std::size_t end : item_ends(list)) {
    while (text(end - 1) == "]") end = partner(end - 1);
    function.parameters.push_back(text(end - 1));
  }
  functions_.emplace(text(list - 1), std::move(function));
}

std::vector<Declarations::Member> Declarations::declared_in(std::size_t first, std::size_t end) {
  std::vector<Member> declared;
  std::string type;
  for (std::size_t i = first; i < end; i = std::max(i, partner(i)) + 1) {
    if (text(i) == "{" && text(first) == "struct") type = add_struct(first, i);
    if (!is_word(i) || (i + 1 < end && !is_one_of(text(i + 1), ",["))) continue;
    if (type.empty()) type = text_of_tokens(std::span(tokens_).subspan(first, i - first));
    declared.push_back({text(i), type + (text(i - 1) == "*" ? "*" : ""), text(i + 1) == "["});
  }
  return declared;
}

std::string Declarations::add_struct(std::size_t keyword, std::size_t open) {
  std::vector<Member> members;
  for (std::size_t i = open + 1, first = i; i < partner(open); i = std::max(i, partner(i)) + 1) {
    if (text(i) == ";")
      std::ranges::move(declared_in(std::exchange(first, i + 1), i), std::back_inserter(members));
  }
  std::string name = "struct " + (keyword + 1 < open ? text(keyword + 1) : std::to_string(open));
  structs_[name] = std::move(members);
  return name;
}

std::vector<const Declarations::Function*> Declarations::functions(const std::string& name) const {
  std::vector<const Function*> found;
  for (auto [one, end] = functions_.equal_range(name); one != end; ++one)
    found.push_back(&one->second);
  return found;
}

std::vector<std::size_t> Declarations::reach(const std::string& function) const {
  std::vector<std::size_t> places;
  std::set<std::string> seen;
  const auto add = [&](const std::string& name) {
    if (!functions_.contains(name) || !seen.insert(name).second) return;
    for (const Function* const one : functions(name)) {
      for (std::size_t i = one->open; i < one->close; ++i) places.push_back(i);
    }
  };
  add(function);
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows.
  for (std::size_t i = 0; i < places.size(); ++i) add(text(places[i]));
  return places;
}

std::string Declarations::resolved(std::string type) const {
  for (std::size_t i = 0; i < typedefs_.size() && typedefs_.contains(type); ++i)
    type = typedefs_.at(type);
  if (type == "unsigned") return "uint";
  if (type.starts_with("unsigned ")) return "u" + type.substr(9);
  return type.starts_with("signed ") ? type.substr(7) : type;
}

std::vector<Declarations::Member> Declarations::members(const std::string& type) const {
  const auto found = structs_.find(resolved(type));
  return found == structs_.end() ? std::vector<Member>() : found->second;
}

bool Declarations::is_array_member(const std::string& name) const {
  return std::ranges::any_of(structs_, [&](const auto& one) {
    return std::ranges::any_of(
        one.second, [&](const Member& member) { return member.is_array && member.name == name; });
  });
}

}  // namespace ndcl::detail
