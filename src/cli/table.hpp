#pragma once

#include <fmt/format.h>

#include "ndcl/core/text.hpp"

namespace ndcl::cli {

using Table = std::vector<std::vector<std::string>>;

inline void print_table(const Table& rows) {
  fmt::print("{}", format_table(rows));
}

}  // namespace ndcl::cli
