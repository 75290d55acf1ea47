#pragma once

#include "cli/command.hpp"
#include "ndcl/ops/registry.hpp"

namespace ndcl::cli {

inline Option steps_option() {
  return {"STEP", Option::all_remaining,
          "Steps and their key=value parameters, as in: mean size=3"};
}

/// A single word may hold the whole text, as when a script passes it on in quotes.
Pipeline parse_steps(const std::vector<std::string>& words);

/// An axis beyond the last is valid, with the length 1, but is more often one counted from 1.
void note_absent_axes(const Pipeline& steps, ArraySpec input);

}  // namespace ndcl::cli
