// BART's pair: complex64 values in NAME.cfl, and their shape in NAME.hdr.

#include <fmt/format.h>

#include <array>
#include <memory>

#include "core/text.hpp"
#include "io/arrangement.hpp"
#include "io/formats.hpp"
#include "io/input_file.hpp"
#include "io/location.hpp"
#include "io/output_file.hpp"
#include "io/text_headers.hpp"

namespace ndcl {
namespace fs = std::filesystem;
namespace {

constexpr std::size_t time_axis = 10;
constexpr std::size_t max_header_bytes = std::size_t{1} << 20;

constexpr auto roles = [] {
  std::array<Axis, Shape::max_rank> axes{Axis::x,    Axis::y,   Axis::z,
                                         Axis::coil, Axis::map, Axis::echo};
  axes[time_axis] = Axis::time;
  axes[13] = Axis::slice;
  return axes;
}();

/// The pair's file with that extension. It has the letter case of `path`, unless only the other
/// case exists.
fs::path member(const fs::path& path, std::string_view lower, std::string_view upper) {
  const std::string own = path.extension().string();
  if (to_lower(own) == lower) return path;
  const bool is_lower = own == to_lower(own);
  const fs::path same = fs::path(path).replace_extension(is_lower ? lower : upper);
  const fs::path other = fs::path(path).replace_extension(is_lower ? upper : lower);
  std::error_code ignored;
  return !fs::exists(same, ignored) && fs::exists(other, ignored) ? other : same;
}

/// Leaves out the axes of length 1 at the end, and those that only lead up to time.
void shorten(StoredArray& stored) {
  const Shape shape = stored.spec.shape;
  const bool ends_with_time = shape.significant_rank() == time_axis + 1;
  const Shape before = ends_with_time ? shape.with(time_axis, 1) : shape;
  AxisOrder kept;
  while (kept.size() < std::max<std::size_t>(3, before.significant_rank()))
    kept.push_back(kept.size());
  if (ends_with_time) kept.push_back(time_axis);
  stored.spec.shape = reordered(shape, kept);
  for (const std::size_t axis : kept) stored.geometry.axes.push_back(roles.at(axis));
}

template <class T>
void append_as_complex(OutputFile& file, std::span<const T> values) {
  constexpr std::size_t chunk = std::size_t{1} << 16;
  for (std::size_t at = 0; at < values.size(); at += chunk) {
    const auto part = values.subspan(at, std::min(chunk, values.size() - at));
    const std::vector<std::complex<float>> wide(part.begin(), part.end());
    file.append(std::as_bytes(std::span(wide)));
  }
}

template <class T>
constexpr bool widens_to_complex64 = std::same_as<T, float> || sizeof(T) <= 2;

}  // namespace

StoredArray open_cfl(const fs::path& path) {
  const fs::path header_path = member(path, ".hdr", ".HDR");
  check_readable(header_path);
  const InputFile header(header_path);
  const Shape shape = parse_cfl_header(header.text(0, std::min(header.size(), max_header_bytes)));

  const fs::path values_path = member(path, ".cfl", ".CFL");
  check_readable(values_path);
  StoredArray stored = open_raw(values_path, {shape, DType::complex64});
  stored.format = "BART CFL";
  shorten(stored);
  return stored;
}

void save_cfl(const SaveRequest& request) {
  const NDArray& array = request.array;
  const bool fits = dispatch(array.dtype(), []<class T>(T /*unused*/) {
    return widens_to_complex64<T> || dtype_of<T> == DType::complex64;
  });
  if (!fits) request.refuse("CFL holds complex64", "narrow it with the step cast to=complex64");
  if (array.count() == 0) request.refuse("CFL holds no empty array", "use .mat or .npy");
  const AxisOrder order = order_by_role(array.shape(), request.geometry.axes, roles).value();
  const Values values = rearranged(array, order, reordered(array.shape(), order));

  OutputFile header(member(request.path, ".hdr", ".HDR"));
  header.append(bytes_of(format_cfl_header(values.spec.shape)));
  OutputFile file(member(request.path, ".cfl", ".CFL"));
  file.reserve(array.count() * size_of(DType::complex64));
  dispatch(array.dtype(), [&]<class T>(T /*unused*/) {
    if constexpr (widens_to_complex64<T>) {
      append_as_complex<T>(file, {reinterpret_cast<const T*>(values.view.data()), array.count()});
    } else {
      file.append(values.bytes());
    }
  });
  header.close();
  file.commit();
  header.commit();
}

}  // namespace ndcl
