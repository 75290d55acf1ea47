// NumPy's .npy, versions 1 to 3.

#include "io/plain/npy.hpp"

#include <fmt/format.h>

#include <memory>

#include "core/arithmetic.hpp"
#include "io/elements.hpp"
#include "io/input_file.hpp"
#include "ndcl/core/error.hpp"

namespace ndcl {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t length_offset = 8;

}  // namespace

StoredArray open_npy_in(const NpySource& source) {
  std::size_t offset = 0;
  const auto require = [&](std::size_t count) {
    if (count <= source.size - offset) return;
    throw UsageError(
        fmt::format("it is truncated: it has {} bytes of at least {}; copy or save it again",
                    source.size, offset + count));
  };
  const auto next = [&](std::size_t count) {
    require(count);
    if (count > max_header_bytes) throw UsageError("its header is longer than 1 MiB");
    std::string bytes(count, '\0');
    source.read(std::exchange(offset, offset + count), std::as_writable_bytes(std::span(bytes)));
    return bytes;
  };
  const std::string start = next(length_offset);
  const char version = start[magic.size()];
  if (!start.starts_with(magic) || version < 1 || version > 3)
    throw UsageError("it is not a NumPy array file; save it with numpy.save");

  const NpyHeader header =
      parse_npy_header(next(number_in(next(version == 1 ? 2 : 4), std::endian::little)));
  const ArraySpec stored{header.spec.shape, header.is_half ? DType::uint16 : header.spec.dtype};
  require(stored.bytes());
  const auto read = [=](std::size_t first, std::span<std::byte> bytes) {
    const std::span<std::byte> own = bytes.last(bytes.size() / (header.is_half ? 2 : 1));
    source.read(offset + first * size_of(stored.dtype), own);
    to_native_order(own, size_of(real_of(stored.dtype)), header.order);
    if (header.is_half) widen_halves(bytes);
  };
  StoredArray array{"NumPy", header.spec, {}};
  array.read_from(reversed_order(header.is_fortran_order ? 0 : stored.shape.rank()), read);
  return array;
}

StoredArray open_npy(const std::filesystem::path& path) {
  const auto file = std::make_shared<InputFile>(path);
  return open_npy_in({file->size(), std::bind_front(&InputFile::read, file)});
}

Blank begin_npy(const SaveRequest& request) {
  constexpr std::size_t text_offset = length_offset + 2;
  constexpr std::size_t alignment = 64;
  const Shape& shape = request.array.shape();
  const AxisOrder moved = moved_axes(shape, request.memory.axes());
  const bool is_fortran_order = moved.empty() || moved.front() < moved.back();
  const std::string text = format_npy_header(request.array.spec(), is_fortran_order);
  const std::size_t length = round_up(text_offset + text.size() + 1, alignment) - text_offset;
  const std::string header =
      fmt::format("{}\x01{}{}{}{:{}}\n", magic, '\0', static_cast<char>(length % 256),
                  static_cast<char>(length / 256), text, length - 1);
  Blank blank = Blank::with_header(request.path, header, request.array.bytes());
  if (!is_fortran_order) blank.room.order = reversed_order(shape.rank());
  return blank;
}

}  // namespace ndcl
