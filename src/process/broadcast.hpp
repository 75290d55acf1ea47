#pragma once

#include <fmt/format.h>

#include "ndcl/core/error.hpp"
#include "ndcl/core/shape.hpp"

namespace ndcl {

/// Throws UsageError unless each axis of `second` is as long as the data's, or 1.
inline void check_broadcast(std::string_view step, const Shape& second, const Shape& data) {
  for (std::size_t axis = 0; axis < second.rank(); ++axis) {
    if (second[axis] == 1 || second[axis] == data[axis]) continue;
    throw UsageError(fmt::format(
        "{}: the second array is {} and the data {}; on axis {} its length must be {} or 1", step,
        to_string(second), to_string(data), axis, data[axis]));
  }
}

}  // namespace ndcl
