#include "core/words.hpp"

#include <fmt/format.h>

#include "ndcl/core/error.hpp"

namespace ndcl {
namespace {
constexpr std::string_view white_space = " \t\r\n";
}

std::vector<std::string> split_words(std::string_view text) {
  std::vector<std::string> words;
  bool in_word = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (white_space.find(text[i]) != std::string_view::npos) {
      in_word = false;
      continue;
    }
    if (!in_word) words.emplace_back();
    in_word = true;
    if (text[i] != '\'' && text[i] != '"') {
      words.back() += text[i];
      continue;
    }
    const std::size_t close = text.find(text[i], i + 1);
    if (close == std::string_view::npos) {
      throw UsageError(fmt::format("the quote in {} is never closed", text.substr(i)));
    }
    words.back() += text.substr(i + 1, close - i - 1);
    i = close;
  }
  return words;
}

std::string quote_word(std::string_view word) {
  if (word.find_first_of(white_space) == std::string_view::npos &&
      word.find_first_of("'\"") == std::string_view::npos) {
    return std::string(word);
  }
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? R"('"'"')" : std::string(1, c);
  return quoted + "'";
}

}  // namespace ndcl
