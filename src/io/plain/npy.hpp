#pragma once

#include <functional>

#include "io/formats.hpp"
#include "io/plain/text_headers.hpp"

namespace ndcl {

/// The bytes of a .npy file, which may lie in an archive.
struct NpySource {
  std::size_t size;
  std::function<void(std::size_t offset, std::span<std::byte> into)> read;
};

/// Reads the header from the front. Throws UsageError with the cause.
StoredArray open_npy_in(const NpySource& source);

}  // namespace ndcl
