#pragma once

#include "cli/command.hpp"
#include "ndcl/ops/registry.hpp"

namespace ndcl::cli {

inline Option steps_option() {
  return {"STEP", Option::all_remaining,
          "Steps and their key=value parameters, as in: mean size=3"};
}

/// A single word may hold the whole text, as when a script passes it on in quotes.
inline Pipeline parse_steps(const std::vector<std::string>& words) {
  const Registry registry = Registry::builtin();
  return words.size() == 1 ? registry.parse(words.front()) : registry.parse(words);
}

}  // namespace ndcl::cli
