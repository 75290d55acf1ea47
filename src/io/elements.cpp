#include "io/elements.hpp"

#include <byteswap.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>

namespace ndcl {
namespace {

template <class T>
void swap_each(std::span<std::byte> bytes, const auto& swapped) {
  for (std::size_t at = 0; at + sizeof(T) <= bytes.size(); at += sizeof(T)) {
    T number;
    std::memcpy(&number, &bytes[at], sizeof(T));
    number = swapped(number);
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
  if (component_bytes == 2) swap_each<std::uint16_t>(bytes, [](auto n) { return bswap_16(n); });
  if (component_bytes == 4) swap_each<std::uint32_t>(bytes, [](auto n) { return bswap_32(n); });
  if (component_bytes == 8) swap_each<std::uint64_t>(bytes, [](auto n) { return bswap_64(n); });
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
