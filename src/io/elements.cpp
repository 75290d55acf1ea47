#include "io/elements.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>
#include <utility>

namespace ndcl {
namespace {

/// Compilers know this for one instruction.
template <class T, std::size_t... Byte>
T swapped(T number, std::index_sequence<Byte...> /*unused*/) {
  return static_cast<T>((((number >> 8 * Byte & 0xFFU) << 8 * (sizeof(T) - 1 - Byte)) | ...));
}

template <class T>
void swap_each(std::span<std::byte> bytes) {
  for (std::size_t at = 0; at + sizeof(T) <= bytes.size(); at += sizeof(T)) {
    T number;
    std::memcpy(&number, &bytes[at], sizeof(T));
    number = swapped(number, std::make_index_sequence<sizeof(T)>());
    std::memcpy(&bytes[at], &number, sizeof(T));
  }
}

}  // namespace

std::size_t number_in(std::string_view bytes, std::endian order) {
  std::string digits(bytes);
  if (order == std::endian::little) std::ranges::reverse(digits);
  std::size_t value = 0;
  for (const char digit : digits) value = value << 8 | static_cast<unsigned char>(digit);
  return value;
}

void to_native_order(std::span<std::byte> bytes, std::size_t component_bytes, std::endian order) {
  if (order == std::endian::native) return;
  if (component_bytes == 2) swap_each<std::uint16_t>(bytes);
  if (component_bytes == 4) swap_each<std::uint32_t>(bytes);
  if (component_bytes == 8) swap_each<std::uint64_t>(bytes);
}

void widen_halves(std::span<std::byte> bytes) {
  widen_in_place<std::uint16_t>(bytes, [](std::uint16_t half, std::size_t /*index*/) {
    const int exponent = half >> 10 & 31;
    const auto fraction = static_cast<float>(half & 1023);
    const float magnitude = exponent == 0   ? std::ldexp(fraction, -24)
                            : exponent < 31 ? std::ldexp(1024 + fraction, exponent - 25)
                            : fraction == 0 ? INFINITY
                                            : NAN;
    return half >> 15 != 0 ? -magnitude : magnitude;
  });
}

}  // namespace ndcl
