#pragma once

#include <string>
#include <vector>

namespace ndcl::cli {

/// A message of the library, with the options of the command that it calls for.
std::string in_command_terms(std::string message);

/// On stderr, a line each.
void print_notes(const std::vector<std::string>& notes);

}  // namespace ndcl::cli
