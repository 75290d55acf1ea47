#include "io/blank.hpp"

#include <complex>

#include "data/strided_copy.hpp"
#include "io/elements.hpp"

namespace ndcl {
namespace {

constexpr std::size_t chunk_elements = std::size_t{1} << 16;

template <class Wide>
void write_widened(const OutputFile& file, std::size_t offset, DType dtype,
                   std::span<const std::byte> bytes) {
  dispatch(real_of(dtype), [&]<class T>(T /*unused*/) {
    if constexpr (std::is_arithmetic_v<T>) {
      const auto* const values = reinterpret_cast<const T*>(bytes.data());
      std::vector<Wide> wide(bytes.size() / sizeof(T));
      for (std::size_t i = 0; i < wide.size(); ++i)
        wide[i] = static_cast<Wide>(static_cast<float>(values[i]));
      file.write_at(offset, std::as_bytes(std::span(wide)));
    }
  });
}

void write_apart(const OutputFile& file, const Room& room, std::size_t first, std::size_t size,
                 std::span<const std::byte> bytes) {
  std::vector<std::byte> parts(bytes.size() / 2);
  for (const bool is_imaginary : {false, true}) {
    copy_strided(&bytes[is_imaginary ? size : 0], parts.data(),
                 {{parts.size() / size, 2 * size, size}}, size);
    file.write_at((is_imaginary ? room.imaginary_offset : room.offset) + first * size, parts);
  }
}

}  // namespace

Blank Blank::with_header(const std::filesystem::path& path, std::string_view header,
                         std::size_t bytes) {
  Blank blank{std::make_unique<OutputFile>(path)};
  blank.file->append(bytes_of(header));
  blank.room.offset = blank.file->leave_room(bytes);
  return blank;
}

void Blank::write(const ArraySpec& spec, const PartReader& values) const {
  const PartWriter writer = writing_into(*file, spec, room);
  read_in_order(spec, {}, values, [&](const Part& part, std::span<const std::byte> bytes) {
    writer(part, bytes.data());
  });
}

void Blank::fill(const NDArray& array) const {
  writing_into(*file, array.spec(), room)({array.shape()}, array.read<std::byte>().data());
  commit();
}

void Blank::commit() const {
  if (finish) finish(file->temporary().path());
  sidecar ? file->commit_with_header(*sidecar) : file->commit();
}

PartWriter writing_into(const OutputFile& file, const ArraySpec& spec, const Room& room) {
  const auto write = [&file, room, dtype = spec.dtype](std::size_t first,
                                                       std::span<const std::byte> bytes) {
    const std::size_t element = size_of(dtype);
    if (!room.widened && room.imaginary_offset == 0)
      return file.write_at(room.offset + first * element, bytes);
    for (; !bytes.empty(); first += chunk_elements) {
      const auto chunk = bytes.first(std::min(bytes.size(), chunk_elements * element));
      if (room.widened) {
        (is_complex(*room.widened)
             ? write_widened<std::complex<float>>
             : write_widened<std::uint16_t>)(file, room.offset + first * size_of(*room.widened),
                                             dtype, chunk);
      } else {
        write_apart(file, room, first, element / 2, chunk);
      }
      bytes = bytes.subspan(chunk.size());
    }
  };
  return writing_ranges(spec, room.order, write);
}

}  // namespace ndcl
