#pragma once

#include "data/strided_copy.hpp"

namespace ndcl {

/// Copies a matrix in squares that fill vectors, if the target has neighbours along `written`, the
/// source along `read`, and both are long enough. Says whether it did.
bool transpose(const std::byte* from, std::byte* to, CopyAxis written, CopyAxis read,
               std::size_t element_bytes);

}  // namespace ndcl
