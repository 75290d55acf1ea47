#include "data/transpose.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <utility>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace ndcl {
namespace {

constexpr std::size_t vector_bytes = 16;
constexpr std::size_t line_bytes = 64;
/// As much of each row is gathered, and then written together.
constexpr std::size_t run_bytes = 256;

/// Where the processor can, whole lines go to memory without being fetched first.
#ifdef __SSE2__
constexpr bool can_stream = true;
void stream(std::byte* to, const std::byte* from) {
  _mm_stream_si128(reinterpret_cast<__m128i*>(to),
                   _mm_loadu_si128(reinterpret_cast<const __m128i*>(from)));
}
void finish_streaming() {
  _mm_sfence();
}
#else
constexpr bool can_stream = false;
void stream(std::byte* /*to*/, const std::byte* /*from*/) {}
void finish_streaming() {}
#endif

template <std::size_t First, class Vector, std::size_t... I>
Vector interleaved(Vector a, Vector b, std::index_sequence<I...> /*unused*/) {
  return __builtin_shufflevector(a, b, (First + I / 2 + I % 2 * sizeof...(I))...);
}

/// The rows that it writes are `run_bytes` apart.
template <class T>
void transpose_square(const std::byte* from, std::size_t pitch, std::byte* to) {
  constexpr std::size_t side = vector_bytes / sizeof(T);
  struct Row {
    T values [[gnu::vector_size(vector_bytes)]];
  };
  std::array<Row, side> rows;
  for (std::size_t i = 0; i < side; ++i) std::memcpy(&rows[i], from + i * pitch, vector_bytes);
#pragma GCC unroll 4
  for (std::size_t round = 1; round < side; round *= 2) {
    const std::array<Row, side> old = rows;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < side / 2; ++i) {
      constexpr std::make_index_sequence<side> lanes;
      rows[2 * i].values = interleaved<0>(old[i].values, old[i + side / 2].values, lanes);
      rows[2 * i + 1].values =
          interleaved<side / 2>(old[i].values, old[i + side / 2].values, lanes);
    }
  }
  for (std::size_t i = 0; i < side; ++i) std::memcpy(to + i * run_bytes, &rows[i], vector_bytes);
}

/// At the ends of both axes, squares and runs overlap those before them.
template <class T>
void transpose_all(const std::byte* from, std::byte* to, CopyAxis written, CopyAxis read) {
  constexpr std::size_t side = vector_bytes / sizeof(T);
  constexpr std::size_t rows_ahead = 16;
  constexpr std::size_t cache_bytes = std::size_t{4} << 20;
  const std::size_t row_bytes = written.length * sizeof(T);
  const std::size_t run = std::min(run_bytes, row_bytes);
  const bool streams =
      can_stream && read.length * read.to > cache_bytes &&
      (reinterpret_cast<std::uintptr_t>(to) | read.to | row_bytes) % line_bytes == 0;
  std::array<std::byte, side * run_bytes> runs;
  for (std::size_t next_row = 0; next_row < read.length; next_row += side) {
    const std::size_t row = std::min(next_row, read.length - side);
    for (std::size_t next = 0; next < row_bytes; next += run) {
      const std::size_t first = std::min(next, row_bytes - run);
      std::byte* const target = to + row * read.to + first;
      for (std::size_t i = rows_ahead; !streams && i < rows_ahead + side && row + i < read.length;
           ++i) {
        for (std::size_t at = 0; at < run; at += line_bytes)
          __builtin_prefetch(target + i * read.to + at, 1);
      }
      for (std::size_t done = 0; done < run; done += vector_bytes) {
        const std::size_t at = std::min(done, run - vector_bytes);
        transpose_square<T>(from + (first + at) / sizeof(T) * written.from + row * sizeof(T),
                            written.from, &runs[at]);
      }
      for (std::size_t i = 0; i < side; ++i) {
        for (std::size_t done = 0; done < run; done += vector_bytes) {
          const std::size_t at = std::min(done, run - vector_bytes);
          if (streams) {
            stream(target + i * read.to + at, &runs[i * run_bytes + at]);
          } else {
            std::memcpy(target + i * read.to + at, &runs[i * run_bytes + at], vector_bytes);
          }
        }
      }
    }
  }
  if (streams) finish_streaming();
}

}  // namespace

bool transpose(const std::byte* from, std::byte* to, CopyAxis written, CopyAxis read,
               std::size_t element_bytes) {
  if (element_bytes >= vector_bytes || written.to != element_bytes || read.from != element_bytes ||
      std::min(written.length, read.length) * element_bytes < vector_bytes)
    return false;
  constexpr std::array by_size{transpose_all<std::uint8_t>, transpose_all<std::uint16_t>,
                               transpose_all<std::uint32_t>, transpose_all<std::uint64_t>};
  by_size.at(std::countr_zero(element_bytes))(from, to, written, read);
  return true;
}

}  // namespace ndcl
