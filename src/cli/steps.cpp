#include "cli/steps.hpp"

#include <fmt/format.h>

#include "core/words.hpp"

namespace ndcl::cli {

Pipeline parse_steps(const std::vector<std::string>& words) {
  const Registry registry = Registry::builtin();
  return words.size() == 1 ? registry.parse(words.front()) : registry.parse(words);
}

void note_absent_axes(const Pipeline& steps, ArraySpec input) {
  for (std::size_t i = 0; i < steps.size(); input = steps[i++].output(input)) {
    const std::vector<std::string> words = split_words(steps[i].text());
    for (const std::string& word : words) {
      if (!word.starts_with("axes=") || words.front() == "kernel") continue;
      const int last = std::ranges::max(ParameterType<std::vector<int>>::parse(word.substr(5), {}));
      if (std::cmp_less(last, input.shape.significant_rank())) continue;
      fmt::print(stderr, "note: {} {}: axes count from 0, so axis {} of {} has the length 1\n",
                 words.front(), word, last, to_string(input.shape));
    }
  }
}

}  // namespace ndcl::cli
