#pragma once

#include <span>
#include <string_view>

#pragma GCC visibility push(default)
namespace ndcl {

/// How values between the elements are found. `nearest` keeps the type, and the others give that of
/// a mean.
enum class Interpolation {
  linear,
  nearest,
  cubic,   ///< The cubic B-spline that passes through the elements.
  lanczos  ///< A windowed sinc of three lobes, whose weights add up to 1.
};
std::span<const std::string_view> names_of(Interpolation);

}  // namespace ndcl
#pragma GCC visibility pop
