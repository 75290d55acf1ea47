#pragma once

#include "command.hpp"

namespace ndcl::cli {

/// The words of `ndcl run`: IN OUT STEP..., or IN... FOLDER STEP...
struct Jobs {
  /// Throws UsageError if an output would replace an input or another output.
  explicit Jobs(const Arguments& arguments);

  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  /// Empty unless the output is a folder.
  std::string folder;
  std::vector<std::string> steps;
};

}  // namespace ndcl::cli
