// BART's pair: complex64 values in NAME.cfl, and their shape in NAME.hdr.

#include <fmt/format.h>

#include <array>
#include <fstream>
#include <memory>

#include "core/promotion.hpp"
#include "core/text.hpp"
#include "io/formats.hpp"
#include "io/input_file.hpp"
#include "io/location.hpp"
#include "io/plain/side_files.hpp"
#include "io/plain/text_headers.hpp"
#include "ndcl/core/path.hpp"

namespace ndcl {
namespace fs = std::filesystem;
namespace {

constexpr std::size_t time_axis = 10;

constexpr auto bart_roles = [] {
  std::array<Axis, Shape::max_rank> axes{Axis::x,    Axis::y,   Axis::z,
                                         Axis::coil, Axis::map, Axis::echo};
  axes[time_axis] = Axis::time;
  axes[13] = Axis::slice;
  return axes;
}();

/// The pair's file with that extension. It has the letter case of `path`, unless only the other
/// case exists.
fs::path member(const fs::path& path, std::string_view lower, std::string_view upper) {
  const std::string own = text_of(path.extension());
  if (to_lower(own) == lower) return path;
  const bool is_lower = own == to_lower(own);
  const fs::path same = fs::path(path).replace_extension(path_of(is_lower ? lower : upper));
  const fs::path other = fs::path(path).replace_extension(path_of(is_lower ? upper : lower));
  std::error_code ignored;
  return !fs::exists(same, ignored) && fs::exists(other, ignored) ? other : same;
}

/// The axes without those of length 1 at the end, and those that only lead up to time.
AxisOrder kept_axes(const Shape& shape) {
  const bool ends_with_time = shape.significant_rank() == time_axis + 1;
  const Shape before = ends_with_time ? shape.with(time_axis, 1) : shape;
  AxisOrder kept;
  while (kept.size() < std::max<std::size_t>(3, before.significant_rank()))
    kept.push_back(kept.size());
  if (ends_with_time) kept.push_back(time_axis);
  return kept;
}

}  // namespace

std::vector<fs::path> cfl_pair(const fs::path& path) {
  return {member(path, ".cfl", ".CFL"), member(path, ".hdr", ".HDR")};
}

void check_cfl_writable(const fs::path& path) {
  const fs::path header_path = member(path, ".hdr", ".HDR");
  std::ifstream header(header_path, std::ios::binary);
  std::string text(max_header_bytes, '\0');
  text.resize(header.read(text.data(), std::ssize(text)).gcount());
  if (text.empty() || is_cfl_header(text)) return;
  refuse_write(path,
               fmt::format("its header would replace '{}', which is not BART's and may belong "
                           "to a NIfTI or Analyze pair; give another name, or move that file",
                           text_of(header_path)));
}

StoredArray open_cfl(const fs::path& path) {
  const fs::path header_path = member(path, ".hdr", ".HDR");
  check_readable(header_path);
  const InputFile header(header_path);
  const std::string text = header.text(0, std::min(header.size(), max_header_bytes));
  const fs::path values_path = member(path, ".cfl", ".CFL");
  if (opencliper::is_own_pair(values_path, text)) return opencliper::open_pair(values_path, text);

  const Shape shape = parse_cfl_header(text);
  check_readable(values_path);
  const AxisOrder kept = kept_axes(shape);
  StoredArray stored = open_raw(values_path, {reordered(shape, kept), DType::complex64});
  stored.format = "BART CFL";
  for (const std::size_t axis : kept) stored.geometry.axes.push_back(bart_roles.at(axis));
  return stored;
}

Blank begin_cfl(const SaveRequest& request) {
  const auto& [shape, dtype] = request.array.spec();
  if (complex_type(dtype) != DType::complex64)
    request.refuse("CFL holds complex64", "narrow it with the step cast to=complex64");
  if (shape.count() == 0) request.refuse("CFL holds no empty array", "use .mat or .npy");

  Blank blank = Blank::with_header(member(request.path, ".cfl", ".CFL"), "",
                                   shape.count() * size_of(DType::complex64));
  if (!is_complex(dtype)) blank.room.widened = DType::complex64;
  blank.room.order = order_by_role(shape, request.geometry.axes, bart_roles).value();
  blank.sidecar = std::make_unique<OutputFile>(member(request.path, ".hdr", ".HDR"));
  blank.sidecar->append(bytes_of(format_cfl_header(reordered(shape, blank.room.order))));
  return blank;
}

}  // namespace ndcl
