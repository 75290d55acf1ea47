#pragma once

#include <fast_float/fast_float.h>

#include <charconv>
#include <cmath>
#include <string_view>

namespace ndcl {

/// As std::from_chars, which Apple's library lacks for floating types.
inline std::from_chars_result read_real(std::string_view text, double& value) {
  const auto [stop, error] = fast_float::from_chars(text.data(), text.data() + text.size(), value);
  // Older versions of fast_float round what is out of range to an infinity or a zero.
  const std::string_view read = text.substr(0, stop - text.data());
  const bool has_digits =
      read.substr(0, read.find_first_of("eE")).find_first_of("123456789") != std::string_view::npos;
  const bool is_lost = has_digits && (std::isinf(value) || value == 0);
  return {stop, is_lost ? std::errc::result_out_of_range : error};
}

}  // namespace ndcl
