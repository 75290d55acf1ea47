#pragma once

#include <bit>
#include <cstddef>
#include <cstring>
#include <span>
#include <string_view>
#include <vector>

#include "ndcl/core/dtype.hpp"

// Between a file's elements and an array's, on the host, since files need no device.

namespace ndcl {

/// The unsigned number that these bytes spell.
std::size_t number_in(std::string_view bytes, std::endian order);

/// Brings elements that were stored in `order` into the host's.
void to_native_order(std::span<std::byte> bytes, std::size_t component_bytes, std::endian order);

/// Fills `bytes` with the elements that lie as `Narrow` at its end, each turned by `widen(element,
/// index)`. Going from the front, it reaches a narrow element only once it has used it.
template <class Narrow, class Widen>
void widen_in_place(std::span<std::byte> bytes, Widen widen) {
  using Wide = std::invoke_result_t<Widen, Narrow, std::size_t>;
  const std::size_t count = bytes.size() / sizeof(Wide);
  const std::byte* const from = bytes.last(count * sizeof(Narrow)).data();
  for (std::size_t i = 0; i < count; ++i) {
    Narrow narrow;
    std::memcpy(&narrow, from + i * sizeof(Narrow), sizeof(Narrow));
    const Wide wide = widen(narrow, i);
    std::memcpy(&bytes[i * sizeof(Wide)], &wide, sizeof(Wide));
  }
}

/// Turns the float16 values in the second half of `bytes` into float32.
void widen_halves(std::span<std::byte> bytes);

}  // namespace ndcl
