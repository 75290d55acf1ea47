#pragma once

#include <cstddef>
#include <vector>

namespace ndcl {

/// Strides are in bytes.
struct CopyAxis {
  std::size_t length;
  std::size_t from;
  std::size_t to;
};

void copy_strided(const std::byte* from, std::byte* to, std::vector<CopyAxis> axes,
                  std::size_t element_bytes);

}  // namespace ndcl
