// NumPy's .npy, versions 1 to 3.

#include <fmt/format.h>

#include <memory>
#include <numeric>

#include "core/arithmetic.hpp"
#include "io/elements.hpp"
#include "io/formats.hpp"
#include "io/input_file.hpp"
#include "io/plain/text_headers.hpp"

namespace ndcl {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t length_offset = 8;

}  // namespace

StoredArray open_npy(const std::filesystem::path& path) {
  const auto file = std::make_shared<InputFile>(path);
  const std::size_t version = file->number(magic.size(), 1, std::endian::little);
  file->require(0, length_offset);
  if (file->text(0, magic.size()) != magic || version < 1 || version > 3)
    file->refuse("it is not a NumPy array file; save it with numpy.save");
  const std::size_t text_offset = length_offset + (version == 1 ? 2 : 4);
  const std::size_t length =
      file->number(length_offset, text_offset - length_offset, std::endian::little);
  file->require(text_offset, length);
  if (length > max_header_bytes) file->refuse("its header is longer than 1 MiB");

  const NpyHeader header = parse_npy_header(file->text(text_offset, length));
  const ArraySpec stored{header.spec.shape, header.is_half ? DType::uint16 : header.spec.dtype};
  const std::size_t offset = text_offset + length;
  file->require(offset, stored.bytes());
  const auto read = [=](std::size_t first, std::span<std::byte> bytes) {
    const std::span<std::byte> own = bytes.last(bytes.size() / (header.is_half ? 2 : 1));
    file->read(offset + first * size_of(stored.dtype), own);
    to_native_order(own, size_of(real_of(stored.dtype)), header.order);
    if (header.is_half) widen_halves(bytes);
  };
  AxisOrder order(header.is_fortran_order ? 0 : stored.shape.rank());
  std::iota(order.rbegin(), order.rend(), 0);
  return {"NumPy", header.spec, {}, {}, reading_ranges(header.spec, order, read), order};
}

Blank begin_npy(const SaveRequest& request) {
  constexpr std::size_t text_offset = length_offset + 2;
  constexpr std::size_t alignment = 64;
  const std::string text = format_npy_header(request.array.spec());
  const std::size_t length = round_up(text_offset + text.size() + 1, alignment) - text_offset;
  const std::string header =
      fmt::format("{}\x01{}{}{}{:{}}\n", magic, '\0', static_cast<char>(length % 256),
                  static_cast<char>(length / 256), text, length - 1);
  return Blank::with_header(request.path, header, request.array.bytes());
}

}  // namespace ndcl
