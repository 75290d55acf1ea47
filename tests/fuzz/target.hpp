#pragma once

#include <cstdlib>
#include <string_view>

namespace ndcl::test {

/// Each target defines it. It may throw ndcl::Error, which is how a parser refuses a text.
void fuzz(std::string_view text);

inline void require(bool holds) {
  if (!holds) std::abort();
}

}  // namespace ndcl::test
