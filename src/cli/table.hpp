#pragma once

#include <string>
#include <vector>

namespace ndcl::cli {

using Table = std::vector<std::vector<std::string>>;

/// Prints rows to stdout with their columns aligned.
void print_table(const Table& rows);

}  // namespace ndcl::cli
