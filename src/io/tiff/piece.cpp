#include "io/tiff/piece.hpp"

#include <libdeflate.h>
#include <lzma.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <array>
#include <memory>
#include <new>

#include "io/elements.hpp"

namespace ndcl {
namespace {

/// 0 bytes if the stream is damaged.
struct Unpacking {
  std::size_t bytes;
  bool needs_room;
};

using Unpack = Unpacking (*)(std::span<const std::byte>, std::span<std::byte>);

Unpacking unpack_deflate(std::span<const std::byte> from, std::span<std::byte> to) {
  const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> state(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (!state) throw std::bad_alloc();
  std::size_t bytes = 0;
  const libdeflate_result result = libdeflate_zlib_decompress(state.get(), from.data(), from.size(),
                                                              to.data(), to.size(), &bytes);
  return {result == LIBDEFLATE_SUCCESS ? bytes : 0, result == LIBDEFLATE_INSUFFICIENT_SPACE};
}

Unpacking unpack_lzma(std::span<const std::byte> from, std::span<std::byte> to) {
  std::uint64_t memory = UINT64_MAX;
  std::size_t taken = 0;
  std::size_t bytes = 0;
  const lzma_ret result = lzma_stream_buffer_decode(
      &memory, 0, nullptr, reinterpret_cast<const std::uint8_t*>(from.data()), &taken, from.size(),
      reinterpret_cast<std::uint8_t*>(to.data()), &bytes, to.size());
  return {result == LZMA_OK ? bytes : 0, result == LZMA_BUF_ERROR};
}

Unpacking unpack_zstd(std::span<const std::byte> from, std::span<std::byte> to) {
  // Padding may follow the frame.
  const std::size_t frame = ZSTD_findFrameCompressedSize(from.data(), from.size());
  if (ZSTD_isError(frame) != 0) return {0, false};
  const std::size_t result = ZSTD_decompress(to.data(), to.size(), from.data(), frame);
  return {ZSTD_isError(result) != 0 ? 0 : result,
          ZSTD_getErrorCode(result) == ZSTD_error_dstSize_tooSmall};
}

/// Null for a scheme without a checksum.
Unpack unpacker_for(std::uint16_t scheme) {
  if (scheme == COMPRESSION_DEFLATE || scheme == COMPRESSION_ADOBE_DEFLATE) return unpack_deflate;
  if (scheme == COMPRESSION_LZMA) return unpack_lzma;
  return scheme == COMPRESSION_ZSTD ? unpack_zstd : nullptr;
}

template <class T, std::size_t Step>
void add_up_pixels(std::span<T> numbers) {
  std::array<T, Step> sums{};
  for (std::size_t at = 0; at + Step <= numbers.size(); at += Step) {
    for (std::size_t i = 0; i < Step; ++i) numbers[at + i] = sums[i] += numbers[at + i];
  }
}

/// Each number is stored as its difference from the one `step` before it.
template <class T>
void add_up(std::span<std::byte> row, std::size_t step) {
  const std::span numbers(reinterpret_cast<T*>(row.data()), row.size() / sizeof(T));
  // With a fixed step, the sums stay in registers.
  constexpr std::array fixed{add_up_pixels<T, 1>, add_up_pixels<T, 2>, add_up_pixels<T, 3>,
                             add_up_pixels<T, 4>};
  if (step <= fixed.size()) return fixed.at(step - 1)(numbers);
  for (std::size_t i = step; i < numbers.size(); ++i) numbers[i] += numbers[i - step];
}

}  // namespace

bool PieceDecoder::decode(std::uint32_t index, std::size_t rows, std::size_t row_bytes,
                          std::size_t samples, std::vector<std::byte>& into) {
  const bool is_tiled = TIFFIsTiled(tiff_) != 0;
  const std::size_t bytes = rows * row_bytes;
  const Unpack unpack = unpacker_for(tiff_.get<std::uint16_t>(TIFFTAG_COMPRESSION));
  if (unpack == nullptr) {
    return (is_tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip)(
               tiff_, index, into.data(), static_cast<tmsize_t>(bytes)) > 0;
  }

  const auto stored = static_cast<tmsize_t>(TIFFGetStrileByteCount(tiff_, index));
  if (std::ssize(scratch_) < stored) scratch_.resize(stored);
  if ((is_tiled ? TIFFReadRawTile : TIFFReadRawStrip)(tiff_, index, scratch_.data(), stored) <= 0)
    return false;
  if (tiff_.get<std::uint16_t>(TIFFTAG_FILLORDER) == FILLORDER_LSB2MSB)
    TIFFReverseBits(reinterpret_cast<std::uint8_t*>(scratch_.data()), stored);

  // Some programs fill a strip up to its nominal height, even beyond that of the page.
  const std::size_t most = std::max(bytes, std::size_t{64} << 20);
  const std::span packed = std::span(scratch_).first(stored);
  Unpacking result = unpack(packed, into);
  while (result.needs_room && into.size() < most) {
    into.resize(2 * into.size());
    result = unpack(packed, into);
  }
  return result.bytes >= bytes && undo_predictor(std::span(into).first(bytes), row_bytes, samples);
}

bool PieceDecoder::undo_predictor(std::span<std::byte> bytes, std::size_t row_bytes,
                                  std::size_t samples) {
  const auto predictor = tiff_.get<std::uint16_t>(TIFFTAG_PREDICTOR, PREDICTOR_NONE);
  const auto format = tiff_.get<std::uint16_t>(TIFFTAG_SAMPLEFORMAT);
  const std::size_t bits = tiff_.get<std::uint16_t>(TIFFTAG_BITSPERSAMPLE);
  const std::size_t size = bits % 8 == 0 ? bits / 8 : 0;

  if (predictor == PREDICTOR_FLOATINGPOINT && format == SAMPLEFORMAT_IEEEFP && size > 0) {
    // A row holds the highest bytes of all its numbers, then the next highest, and so on.
    if (scratch_.size() < row_bytes) scratch_.resize(row_bytes);
    const std::size_t count = row_bytes / size;
    for (std::size_t at = 0; at < bytes.size(); at += row_bytes) {
      std::memcpy(scratch_.data(), &bytes[at], row_bytes);
      add_up<std::uint8_t>(std::span(scratch_).first(row_bytes), samples);
      for (std::size_t place = 0; place < size; ++place) {
        const std::byte* const from = &scratch_[(size - 1 - place) * count];
        std::byte* const to = &bytes[at + place];
        for (std::size_t i = 0; i < count; ++i) to[i * size] = from[i];
      }
    }
    return true;
  }

  if (size > 1) {
    to_native_order(bytes, format == SAMPLEFORMAT_COMPLEXIEEEFP ? size / 2 : size,
                    TIFFIsBigEndian(tiff_) != 0 ? std::endian::big : std::endian::little);
  }
  if (predictor == PREDICTOR_NONE) return true;
  if (predictor != PREDICTOR_HORIZONTAL || size == 0 || size > 8) return false;
  constexpr std::array sums{add_up<std::uint8_t>, add_up<std::uint16_t>, add_up<std::uint32_t>,
                            add_up<std::uint64_t>};
  for (std::size_t at = 0; at < bytes.size(); at += row_bytes)
    sums.at(std::countr_zero(size))(bytes.subspan(at, row_bytes), samples);
  return true;
}

}  // namespace ndcl
