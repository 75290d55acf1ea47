#include "steps.hpp"

#include "ndcl/core/text.hpp"

namespace ndcl::cli {
namespace {

std::vector<std::string> unquoted(const std::vector<std::string>& words) {
  return words.size() == 1 ? split_words(words.front()) : words;
}

}  // namespace

Pipeline parse_steps(const std::vector<std::string>& words) {
  return Registry::builtin().parse(unquoted(words));
}

Steps::Steps(const std::vector<std::string>& given)
    : words(unquoted(given)), pipeline(Registry::builtin().parse(words, files)) {}

}  // namespace ndcl::cli
