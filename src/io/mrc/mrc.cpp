// MRC2014 and CCP4 maps, as columns x rows x sections [x volumes].

#include <cerrno>
#include <cmath>
#include <fstream>
#include <memory>
#include <numeric>

#include "core/arithmetic.hpp"
#include "core/text.hpp"
#include "data/axes.hpp"
#include "data/header_fields.hpp"
#include "io/elements.hpp"
#include "io/formats.hpp"
#include "io/gzip_file.hpp"
#include "io/input_file.hpp"
#include "io/mrc/header.hpp"
#include "ndcl/core/path.hpp"

namespace ndcl {
namespace {

/// Two values share a byte, the first in its low half, and each row starts on a byte.
void read_four_bits(GzipFile& file, const MrcLayout& layout, std::size_t first,
                    std::span<std::byte> values) {
  const std::size_t width = layout.spec.shape[0];
  const auto place = [&](std::size_t index) {
    return index / width * round_up(width, 2) + index % width;
  };
  const std::size_t start = place(first) / 2;
  std::vector<std::byte> packed(place(first + values.size() - 1) / 2 + 1 - start);
  file.read(layout.offset + start, packed);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::size_t at = place(first + i);
    values[i] = packed[at / 2 - start] >> at % 2 * 4 & std::byte{15};
  }
}

/// Viewers scale their display by these. They are taken from the file, since slabs fill it in any
/// order.
template <class T>
void set_statistics(MrcHeader& header, const InputFile& file) {
  const std::size_t offset = sizeof(header) + header.nsymbt;
  const std::size_t count = (file.size() - offset) / sizeof(T);
  constexpr std::size_t lanes = 8;
  std::vector<T> values(std::size_t{1} << 16);
  file.read(offset, std::as_writable_bytes(std::span(values).first(1)));
  const T first = values.front();
  std::array<double, lanes> sums{};
  std::array<double, lanes> squares{};
  std::array<T, lanes> least{};
  least.fill(first);
  std::array<T, lanes> most = least;
  for (std::size_t done = 0; done < count; done += values.size()) {
    // As padding, the first value changes nothing, since the sums are of distances from it.
    if (count - done < values.size()) std::ranges::fill(values, first);
    file.read(
        offset + done * sizeof(T),
        std::as_writable_bytes(std::span(values).first(std::min(values.size(), count - done))));
    for (std::size_t at = 0; at < values.size(); at += lanes) {
      for (std::size_t lane = 0; lane < lanes; ++lane) {
        const T value = values[at + lane];
        const double distance = static_cast<double>(value) - static_cast<double>(first);
        sums[lane] += distance;
        squares[lane] += distance * distance;
        least[lane] = std::min(least[lane], value);
        most[lane] = std::max(most[lane], value);
      }
    }
  }
  const double mean = std::reduce(sums.begin(), sums.end()) / static_cast<double>(count);
  const double variance =
      std::reduce(squares.begin(), squares.end()) / static_cast<double>(count) - mean * mean;
  if (!std::isfinite(variance)) return;
  header.dmin = static_cast<float>(std::ranges::min(least));
  header.dmax = static_cast<float>(std::ranges::max(most));
  header.dmean = static_cast<float>(mean + static_cast<double>(first));
  header.rms = static_cast<float>(std::sqrt(std::max(variance, 0.0)));
}

/// In lower case, and without .gz.
std::string ending_of(std::filesystem::path path) {
  if (to_lower(text_of(path.extension())) == ".gz") path.replace_extension();
  return to_lower(text_of(path.extension()));
}

/// Those of RELION's particles, and of IMOD's raw and aligned tilt series.
bool names_stack(const std::filesystem::path& path) {
  return std::ranges::count(std::array<std::string_view, 3>{".mrcs", ".st", ".ali"},
                            ending_of(path)) > 0;
}

/// Many programs take the columns for x whatever the header says, so x goes there, unless the array
/// is from an MRC file with another order.
AxisOrder mrc_order(const SaveRequest& request) {
  const Shape& shape = request.array.shape();
  const Geometry& geometry = request.geometry;
  std::array roles{Axis::x, Axis::y, Axis::z, Axis::time};
  if (const auto& fields = detail::Fields::of(geometry).mrc)
    std::ranges::copy(fields->axes, roles.begin());
  auto order = order_by_role(shape, geometry.axes, roles);
  if (!order || shape.count() == 0 || std::ranges::max(reordered(shape, *order)) > INT32_MAX ||
      shape[(*order)[2]] * shape[(*order)[3]] > INT32_MAX)
    request.refuse("MRC holds up to 4 axes, none of them empty", "use .mat or .npy");
  const auto name = [&](std::size_t axis) { return name_at(geometry, axis); };
  if (shape[(*order)[2]] == 1 && (shape[(*order)[3]] > 1 || !is_spatial(name((*order)[2]))))
    std::swap((*order)[2], (*order)[3]);
  return *order;
}

}  // namespace

StoredArray open_mrc(const std::filesystem::path& path) {
  const auto file = std::make_shared<GzipFile>(path);
  const MrcLayout layout = parse_mrc_header(
      [&](std::size_t offset, std::size_t count) { return file->text(offset, count); },
      names_stack(path));
  const ArraySpec& spec = layout.spec;
  if (layout.packing == MrcPacking::four_bits) {
    file->require(layout.offset + spec.shape.with(0, divide_up(spec.shape[0], 2)).count());
    return {"MRC",
            spec,
            layout.geometry,
            {},
            reading_ranges(spec, {}, [=](std::size_t first, std::span<std::byte> bytes) {
              read_four_bits(*file, layout, first, bytes);
            })};
  }
  const std::size_t growth = layout.packing == MrcPacking::none ? 1 : 2;
  file->require(layout.offset + spec.bytes() / growth);
  const auto read = [=](std::size_t first, std::span<std::byte> bytes) {
    const std::span<std::byte> own = bytes.last(bytes.size() / growth);
    file->read(layout.offset + first * size_of(spec.dtype) / growth, own);
    to_native_order(own, size_of(real_of(spec.dtype)) / growth, layout.order);
    if (layout.packing == MrcPacking::half) widen_halves(bytes);
    if (layout.packing == MrcPacking::complex_int16)
      widen_in_place<std::int16_t>(
          bytes, [](std::int16_t part, std::size_t /*index*/) { return static_cast<float>(part); });
  };
  return {"MRC", spec, layout.geometry, {}, reading_ranges(spec, {}, read)};
}

Blank begin_mrc(const SaveRequest& request) {
  const auto& [shape, own] = request.array.spec();
  const DType dtype = own == DType::boolean ? DType::int8
                      : own == DType::uint8 ? DType::uint16
                                            : own;
  if (size_of(dtype) > 2 && real_of(dtype) != DType::float32) {
    request.refuse("MRC holds integers of up to 16 bits, float32 and complex64",
                   "narrow it with the step cast to=float32");
  }
  const AxisOrder order = mrc_order(request);
  Geometry geometry = request.geometry;
  geometry.axes.clear();
  geometry.spacing.clear();
  for (const std::size_t axis : order) {
    geometry.axes.push_back(name_at(request.geometry, axis));
    geometry.spacing.push_back(known_spacing(request.geometry, axis).value_or(0));
  }
  const ArraySpec stored{reordered(shape, order), dtype};
  const bool is_stack =
      stored.shape[3] == 1 && (names_stack(request.path) || geometry.axes[2] == Axis::time ||
                               (stored.shape[2] == 1 && !is_spatial(geometry.axes[2])));
  const std::string ending = ending_of(request.path);
  const MrcStart start =
      make_mrc_header(stored, geometry, is_stack, ending == ".map" || ending == ".ccp4");
  const MrcHeader& header = start.header;

  Blank blank = Blank::with_header(
      request.path,
      std::string(reinterpret_cast<const char*>(&header), sizeof(header)) + start.extended,
      stored.bytes());
  blank.room.order = order;
  if (own == DType::uint8) blank.room.widened = dtype;
  if (is_complex(dtype)) return blank;
  blank.finish = [header, dtype, destination = request.path](const std::filesystem::path& path) {
    MrcHeader complete = header;
    (dtype == DType::int8     ? set_statistics<std::int8_t>
     : dtype == DType::int16  ? set_statistics<std::int16_t>
     : dtype == DType::uint16 ? set_statistics<std::uint16_t>
                              : set_statistics<float>)(complete, InputFile(path));
    std::fstream file(path, std::ios::in | std::ios::out | std::ios::binary);
    if (!file.write(reinterpret_cast<const char*>(&complete), sizeof(complete)).flush())
      refuse_incomplete(destination, std::generic_category().message(errno));
  };
  return blank;
}

void pack_mrc(const SaveRequest& request, const PartReader& values) {
  // The header's statistics come first, and follow from all values.
  Blank plain = begin_mrc(request);
  plain.room.order = request.memory.of_values(plain.room.order);
  plain.write(request.memory.of_values(request.array.spec()), values);
  if (plain.finish) plain.finish(plain.file->temporary().path());
  const InputFile unpacked(plain.file->temporary().path());
  OutputFile file(request.path);
  file.append_deflated(Wrapper::gzip, [&](const Sink& sink) {
    constexpr std::size_t piece = std::size_t{1} << 20;
    for (std::size_t at = 0; at < unpacked.size(); at += piece)
      sink(bytes_of(unpacked.text(at, std::min(piece, unpacked.size() - at))));
  });
  file.commit();
}

}  // namespace ndcl
