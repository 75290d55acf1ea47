#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "core/wide_real.hpp"

namespace ndcl::detail {

struct Number {
  WideReal value;
  /// Whole numbers divide as in C.
  bool is_whole = true;
};

/// The value of a name such as TILE or src.0.
using Lookup = std::function<Number(const std::string& name)>;

/// Reads expressions with C's operators, and with min, max, div_up, round_up and log_up. Commas
/// separate them, and so does the x in 16x16. With `keeps_fractions`, 1/2 is a half. Throws
/// UsageError.
std::vector<Number> evaluate(std::string_view text, const Lookup& lookup, bool keeps_fractions);

}  // namespace ndcl::detail
