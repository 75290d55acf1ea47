#include "sandbox/kernel_code.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "engines/code/tokens.hpp"

namespace ndcl::detail {
namespace {

using Code = std::span<const Token>;

/// What lies within the bracket that begins the code.
Code inside_bracket(Code code) {
  int depth = 0;
  const auto end = std::ranges::find_if(code, [&](const Token& token) {
    depth += token.text == "(" || token.text == "{"   ? 1
             : token.text == ")" || token.text == "}" ? -1
                                                      : 0;
    return depth == 0;
  });
  return {code.begin() + 1, end};
}

/// The last token of each item in a list of parameters or arguments.
std::vector<std::string> item_ends(Code list) {
  std::vector<std::string> ends(1);
  for (std::size_t i = 0; i < list.size(); ++i) {
    if (list[i].text == ",") {
      ends.emplace_back();
      continue;
    }
    ends.back() = list[i].text;
    if (list[i].text == "(") i += inside_bracket(list.subspan(i)).size() + 1;
  }
  return ends;
}

/// A function or a macro.
struct Definition {
  std::vector<std::string> parameters;
  Code body;
  bool is_macro;
};

/// Of the macro whose name begins the code.
Definition macro_at(Code code) {
  std::size_t end = 1;
  while (end + 1 < code.size() &&
         (code[end].lead.find('\n') == std::string::npos || code[end - 1].text == "\\"))
    ++end;
  const Code rest = code.first(end).subspan(1);
  if (rest.empty() || rest[0].text != "(" || !rest[0].lead.empty()) return {{}, rest, true};
  return {item_ends(inside_bracket(rest)), rest, true};
}

using Definitions = std::multimap<std::string, Definition>;

/// A macro may make up the kernel's name, and all of the code then stands for it.
Definitions definitions_in(Code code, const std::string& kernel) {
  Definitions found;
  for (std::size_t i = 1; i + 1 < code.size(); ++i) {
    if (code[i].kind != Token::word) continue;
    if (code[i - 1].text == "define") {
      found.emplace(code[i].text, macro_at(code.subspan(i)));
    } else if (code[i + 1].text == "(") {
      const Code list = inside_bracket(code.subspan(i + 1));
      const Code rest = code.subspan(std::min(i + list.size() + 3, code.size() - 1));
      const bool is_statement =
          std::set<std::string>{"if", "for", "while", "switch"}.contains(code[i].text);
      if (rest[0].text == "{" && !is_statement)
        found.emplace(code[i].text, Definition{item_ends(list), inside_bracket(rest), false});
    }
  }
  if (!found.contains(kernel)) found.emplace(kernel, Definition{{}, code, false});
  return found;
}

std::optional<DType> type_taken_by(std::string_view function) {
  if (function.ends_with("_imagei")) return DType::int32;
  if (function.ends_with("_imageui")) return DType::uint32;
  return function.ends_with("_imagef") ? std::optional(DType::float32) : std::nullopt;
}

/// Follows an image from one body to the next, under the names that it has there.
class ImageTrail {
 public:
  explicit ImageTrail(Definitions definitions) : definitions_(std::move(definitions)) {}

  std::optional<DType> follow(const std::string& kernel, const std::string& image) {
    const auto [first, last] = definitions_.equal_range(kernel);
    for (auto own = first; own != last; ++own) visit(own->second, image);
    while (!pending_.empty()) {
      const auto [definition, name] = pending_.back();
      pending_.pop_back();
      for (Code rest = definition->body; !rest.empty(); rest = rest.subspan(1)) {
        if (const auto type = look_at(rest, name)) return type;
      }
    }
    return std::nullopt;
  }

 private:
  void visit(const Definition& definition, const std::string& image) {
    if (seen_.emplace(&definition, image).second) pending_.emplace_back(&definition, image);
  }

  /// At the word that begins the code.
  std::optional<DType> look_at(Code code, const std::string& image) {
    const bool is_call = code.size() > 1 && code[1].text == "(";
    const std::vector<std::string> arguments =
        is_call ? item_ends(inside_bracket(code.subspan(1))) : std::vector<std::string>();
    const auto place =
        static_cast<std::size_t>(std::ranges::find(arguments, image) - arguments.begin());
    const bool is_given = place < arguments.size();
    std::optional<DType> type = is_given ? type_taken_by(code[0].text) : std::nullopt;
    const auto [first, last] = definitions_.equal_range(code[0].text);
    for (auto callee = first; callee != last; ++callee) {
      const auto& [parameters, body, is_macro] = callee->second;
      if (is_given && is_macro && body.size() == 1) type = type_taken_by(body[0].text);
      if (is_given && place < parameters.size()) visit(callee->second, parameters[place]);
      if (is_macro && std::ranges::count(parameters, image) == 0) visit(callee->second, image);
    }
    return type;
  }

  Definitions definitions_;
  std::set<std::pair<const Definition*, std::string>> seen_;
  std::vector<std::pair<const Definition*, std::string>> pending_;
};

}  // namespace

DType image_type(std::string_view source, const std::string& kernel, const std::string& parameter) {
  const std::vector<Token> tokens = tokens_of(source, false);
  return ImageTrail(definitions_in(tokens, kernel))
      .follow(kernel, parameter)
      .value_or(DType::float32);
}

std::size_t grid_axes(std::string_view source, const std::string& kernel) {
  const std::vector<Token> tokens = tokens_of(source, false);
  Definitions unread = definitions_in(tokens, kernel);
  std::size_t axes = 1;
  for (std::vector<std::string> names{kernel}; !names.empty();) {
    const auto next = unread.extract(names.back());
    if (next.empty()) names.pop_back();
    for (Code rest = next.empty() ? Code() : next.mapped().body; !rest.empty();
         rest = rest.subspan(1)) {
      const std::string& word = rest[0].text;
      if (unread.contains(word)) names.push_back(word);
      if (rest.size() < 3 || (word != "get_global_id" && word != "get_group_id")) continue;
      if (rest[2].text == "1") axes = std::max<std::size_t>(axes, 2);
      if (rest[2].text == "2") axes = 3;
    }
  }
  return axes;
}

}  // namespace ndcl::detail
