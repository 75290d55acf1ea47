#include "data/transpose.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

#include "system/vectors.hpp"

namespace ndcl {
namespace {

using system::vector_bytes;

constexpr std::size_t line_bytes = 64;
/// As much of each row is gathered, and then written together.
constexpr std::size_t run_bytes = 256;

/// The rows that it writes are `run_bytes` apart.
template <class T>
void transpose_square(const std::byte* from, std::size_t pitch, std::byte* to) {
  constexpr std::size_t side = vector_bytes / sizeof(T);
  std::array<system::Vector, side> rows;
  for (std::size_t i = 0; i < side; ++i) std::memcpy(&rows[i], from + i * pitch, vector_bytes);
#pragma GCC unroll 4
  for (std::size_t round = 1; round < side; round *= 2) {
    const std::array<system::Vector, side> old = rows;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < side / 2; ++i) {
      const auto [low, high] = system::interleaved<T>(old[i], old[i + side / 2]);
      rows[2 * i] = low;
      rows[2 * i + 1] = high;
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
      system::can_stream && read.length * read.to > cache_bytes &&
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
          system::prefetch(target + i * read.to + at);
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
            system::stream(target + i * read.to + at, &runs[i * run_bytes + at]);
          } else {
            std::memcpy(target + i * read.to + at, &runs[i * run_bytes + at], vector_bytes);
          }
        }
      }
    }
  }
  if (streams) system::finish_streaming();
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
