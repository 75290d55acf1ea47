#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

// The fields of delimited text.

namespace ndcl {

struct TextRow {
  /// Counted from 1.
  std::size_t line = 1;
  /// Without their quotes and the spaces around them. A blank line has none.
  std::vector<std::string> fields{};
};

/// That of the table's last line, since titles and names may hold anything; or else `usual`.
char separator_in(std::string_view text, char usual);

/// A separator ' ' stands for any number of spaces.
void for_each_row(std::string_view text, char separator,
                  const std::function<void(const TextRow&)>& take);

}  // namespace ndcl
