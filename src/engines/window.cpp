#include "ndcl/engines/window.hpp"

#include <array>

namespace ndcl {

std::span<const std::string_view> names_of(Border /*unused*/) {
  static constexpr std::array<std::string_view, 6> names{"shrink",  "reflect", "mirror",
                                                         "nearest", "wrap",    "constant"};
  return names;
}

std::span<const std::string_view> names_of(NanPolicy /*unused*/) {
  static constexpr std::array<std::string_view, 2> names{"propagate", "omit"};
  return names;
}

}  // namespace ndcl
