#pragma once

#include <array>
#include <cstddef>
#include <cstring>

#if defined(__SSE2__) || defined(_M_X64)
#define NDCL_HAS_SSE2
#include <emmintrin.h>
#endif

// The few instructions of the host's processor that moving values needs.

namespace ndcl::system {

constexpr std::size_t vector_bytes = 16;

#ifdef NDCL_HAS_SSE2

struct Vector {
  __m128i bits;
};

/// The elements of the first halves in turn, and those of the second halves.
template <class T>
std::array<Vector, 2> interleaved(Vector first, Vector second) {
  const __m128i a = first.bits;
  const __m128i b = second.bits;
  if constexpr (sizeof(T) == 1) return {{{_mm_unpacklo_epi8(a, b)}, {_mm_unpackhi_epi8(a, b)}}};
  if constexpr (sizeof(T) == 2) return {{{_mm_unpacklo_epi16(a, b)}, {_mm_unpackhi_epi16(a, b)}}};
  if constexpr (sizeof(T) == 4) return {{{_mm_unpacklo_epi32(a, b)}, {_mm_unpackhi_epi32(a, b)}}};
  return {{{_mm_unpacklo_epi64(a, b)}, {_mm_unpackhi_epi64(a, b)}}};
}

/// Whether `stream` sends whole lines to memory without fetching them first.
constexpr bool can_stream = true;

inline void stream(std::byte* to, const std::byte* from) {
  _mm_stream_si128(reinterpret_cast<__m128i*>(to),
                   _mm_loadu_si128(reinterpret_cast<const __m128i*>(from)));
}

inline void finish_streaming() {
  _mm_sfence();
}

inline void prefetch(const std::byte* line) {
  _mm_prefetch(reinterpret_cast<const char*>(line), _MM_HINT_T0);
}

#else

struct Vector {
  std::array<std::byte, vector_bytes> bytes;
};

template <class T>
std::array<Vector, 2> interleaved(Vector first, Vector second) {
  std::array<Vector, 2> both;
  auto* const to = reinterpret_cast<std::byte*>(both.data());
  for (std::size_t at = 0; at < vector_bytes; at += sizeof(T)) {
    std::memcpy(to + 2 * at, &first.bytes[at], sizeof(T));
    std::memcpy(to + 2 * at + sizeof(T), &second.bytes[at], sizeof(T));
  }
  return both;
}

constexpr bool can_stream = false;
inline void stream(std::byte* /*to*/, const std::byte* /*from*/) {}
inline void finish_streaming() {}
inline void prefetch(const std::byte* /*line*/) {}

#endif

}  // namespace ndcl::system
