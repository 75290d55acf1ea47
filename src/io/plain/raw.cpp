// Bare little-endian elements, with axis 0 varying fastest.

#include <fmt/format.h>

#include <memory>

#include "io/elements.hpp"
#include "io/formats.hpp"
#include "io/input_file.hpp"
#include "ndcl/core/error.hpp"

namespace ndcl {

static_assert(std::endian::native == std::endian::little, "files are written in the host's order");

StoredArray open_raw(const std::filesystem::path& path, const RawLayout& layout) {
  const auto file = std::make_shared<InputFile>(path);
  const ArraySpec spec{layout.shape, layout.dtype};
  if (layout.is_half && layout.dtype != DType::float32)
    throw UsageError("float16 is read as float32; give that as the layout's type");
  const std::size_t growth = layout.is_half ? 2 : 1;
  // A wrong shape or type would otherwise give wrong values and no error.
  if (layout.offset > file->size() || file->size() - layout.offset != spec.bytes() / growth) {
    file->refuse(fmt::format(
        "it has {} bytes, but {} takes {} after an offset of {}; it is truncated, or the shape, "
        "type or offset is wrong",
        file->size(), layout.is_half ? to_string(spec.shape) + " float16" : to_string(spec),
        spec.bytes() / growth, layout.offset));
  }
  const auto read = [=](std::size_t first, std::span<std::byte> bytes) {
    file->read(layout.offset + first * size_of(spec.dtype) / growth,
               bytes.last(bytes.size() / growth));
    if (layout.is_half) widen_halves(bytes);
  };
  return {"raw", spec, {}, {}, reading_ranges(spec, {}, read)};
}

Blank begin_raw(const SaveRequest& request) {
  return Blank::with_header(request.path, "", request.array.bytes());
}

}  // namespace ndcl
