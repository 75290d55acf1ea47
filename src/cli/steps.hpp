#pragma once

#include "command.hpp"
#include "ndcl/process/registry.hpp"

namespace ndcl::cli {

inline Option steps_option() {
  return {"STEP", Option::all_remaining,
          "Steps and their key=value parameters, as in: mean size=3"};
}

/// A single word may hold the whole text, as when a script passes it on in quotes.
Pipeline parse_steps(const std::vector<std::string>& words);

/// The same, with the files that go with the data left to be read as further inputs.
struct Steps {
  Steps() = default;
  explicit Steps(const std::vector<std::string>& given);

  std::vector<std::string> words;
  /// Their locations, by name.
  std::map<std::string, std::string> files;
  Pipeline pipeline;
};

}  // namespace ndcl::cli
