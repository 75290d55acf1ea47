#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ndcl/core/shape.hpp"

namespace ndcl {

/// One step of a path such as s.scan(2).img or c{3,1}.
struct PathStep {
  enum class Kind { field, element, cell };

  Kind kind;
  std::string field{};
  /// From 0, although the text counts from 1. A single one is a linear index.
  Position indices{};
};

/// The first step is the variable, as a field. Throws UsageError for text that is not a path.
std::vector<PathStep> parse_variable_path(std::string_view text);

/// Whether MATLAB takes this as a variable's name.
bool is_variable_name(std::string_view name);

/// A name to save under for data that was called `name`: its last field if that is valid.
std::string variable_name_for(std::string_view name);

}  // namespace ndcl
