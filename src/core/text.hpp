#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "ndcl/core/error.hpp"
#include "ndcl/core/text.hpp"

namespace ndcl {

/// The pieces between separators, empty ones included.
std::vector<std::string_view> split(std::string_view text, char separator);

bool contains_ignoring_case(std::string_view text, std::string_view part);

/// Letters, digits and the underscore.
bool is_word_part(char c);
/// As in C.
bool is_identifier(std::string_view text);

/// The way out after a list that is written as another program would have it.
inline std::string list_advice() {
  return "write a list as 1,2,3, with commas and no spaces";
}

/// Puts "`culprit`: " before the message of a UsageError.
template <class Work>
auto blaming(std::string_view culprit, const Work& work) {
  try {
    return work();
  } catch (const UsageError& error) {
    throw UsageError(std::string(culprit) + ": " + error.what());
  }
}

}  // namespace ndcl
