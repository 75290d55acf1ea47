#pragma once

#include <cstddef>
#include <span>
#include <string_view>

namespace ndcl {

/// What a window sees outside the array `a b c d`.
enum class Border {
  shrink,   ///< Nothing: only the elements inside count.
  reflect,  ///< `c b a | a b c d | d c b`
  mirror,   ///< `d c b | a b c d | c b a`
  nearest,  ///< `a a a | a b c d | d d d`
  wrap,     ///< `b c d | a b c d | a b c`
  constant  ///< The value `cval`.
};
std::span<const std::string_view> names_of(Border);

/// Whether a NaN makes its windows NaN, or is left out of them.
enum class NanPolicy { propagate, omit };
std::span<const std::string_view> names_of(NanPolicy);

/// The longest window on one axis.
inline constexpr std::size_t max_window = 65535;

}  // namespace ndcl
