#include "io/tiff/series.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/text.hpp"
#include "data/axes.hpp"
#include "data/header_fields.hpp"
#include "data/units.hpp"
#include "io/location.hpp"
#include "io/tiff/values.hpp"

namespace ndcl {
namespace {

/// A spelling, and how many of one of ndcl's units it is.
template <class Name>
struct Spelling {
  std::string_view word;
  Name unit;
  double factor = 1;
};

// In lower case. ImageJ escapes what is not ASCII, or wrote it in Latin-1.
constexpr auto space_spellings =
    std::to_array<Spelling<SpaceUnit>>({{"m", SpaceUnit::m},
                                        {"meter", SpaceUnit::m},
                                        {"metre", SpaceUnit::m},
                                        {"km", SpaceUnit::m, 1e3},
                                        {"dm", SpaceUnit::mm, 100},
                                        {"cm", SpaceUnit::mm, 10},
                                        {"centimeter", SpaceUnit::mm, 10},
                                        {"mm", SpaceUnit::mm},
                                        {"millimeter", SpaceUnit::mm},
                                        {"in", SpaceUnit::mm, 25.4},
                                        {"inch", SpaceUnit::mm, 25.4},
                                        {"inche", SpaceUnit::mm, 25.4},
                                        {"um", SpaceUnit::um},
                                        {"micron", SpaceUnit::um},
                                        {"micrometer", SpaceUnit::um},
                                        {"\u00b5m", SpaceUnit::um},
                                        {"\u03bcm", SpaceUnit::um},
                                        {"\xb5m", SpaceUnit::um},
                                        {"\\u00b5m", SpaceUnit::um},
                                        {"\\u03bcm", SpaceUnit::um},
                                        {"nm", SpaceUnit::nm},
                                        {"nanometer", SpaceUnit::nm},
                                        {"angstrom", SpaceUnit::angstrom},
                                        {"a", SpaceUnit::angstrom},
                                        {"\u00c5", SpaceUnit::angstrom},
                                        {"\u212b", SpaceUnit::angstrom},
                                        {"\xc5", SpaceUnit::angstrom},
                                        {"\\u00c5", SpaceUnit::angstrom},
                                        {"\\u212b", SpaceUnit::angstrom},
                                        {"pm", SpaceUnit::angstrom, 0.01}});
constexpr auto time_spellings = std::to_array<Spelling<TimeUnit>>({{"s", TimeUnit::s},
                                                                   {"sec", TimeUnit::s},
                                                                   {"second", TimeUnit::s},
                                                                   {"min", TimeUnit::s, 60},
                                                                   {"minute", TimeUnit::s, 60},
                                                                   {"h", TimeUnit::s, 3600},
                                                                   {"hr", TimeUnit::s, 3600},
                                                                   {"hour", TimeUnit::s, 3600},
                                                                   {"d", TimeUnit::s, 86400},
                                                                   {"day", TimeUnit::s, 86400},
                                                                   {"ms", TimeUnit::ms},
                                                                   {"msec", TimeUnit::ms},
                                                                   {"millisecond", TimeUnit::ms},
                                                                   {"us", TimeUnit::us},
                                                                   {"usec", TimeUnit::us},
                                                                   {"\u00b5s", TimeUnit::us},
                                                                   {"\xb5s", TimeUnit::us},
                                                                   {"\\u00b5s", TimeUnit::us},
                                                                   {"ns", TimeUnit::us, 1e-3},
                                                                   {"ps", TimeUnit::us, 1e-6}});

template <class Name, std::size_t Count>
double in_own_unit(double value, std::string_view word,
                   const std::array<Spelling<Name>, Count>& spellings, Name& own) {
  const std::string lower = to_lower(std::string(word));
  const auto found = std::ranges::find_if(spellings, [&](const Spelling<Name>& one) {
    return lower == one.word || (one.word.size() > 1 && lower == std::string(one.word) + 's');
  });
  if (found == spellings.end()) return value;
  if (own == Name::unknown) own = found->unit;
  return value * found->factor *
         (find_unit(name_of(found->unit)).value().size / find_unit(name_of(own)).value().size);
}

/// For each axis of the array, that of the file. Samples and channels are two, side by side.
AxisOrder array_order(const std::vector<StoredAxis>& axes) {
  AxisOrder order;
  const auto take = [&](Axis name, std::size_t least) {
    const std::size_t before = order.size();
    for (std::size_t i = 0; i < axes.size(); ++i) {
      if (axes[i].name == name && axes[i].length >= least) order.push_back(i);
    }
    return order.size() > before;
  };
  const bool has_frames = std::ranges::any_of(
      axes, [](const StoredAxis& axis) { return axis.name == Axis::time && axis.length > 1; });
  take(Axis::y, 1);
  take(Axis::x, 1);
  take(Axis::channel, 2);
  if (!take(Axis::z, has_frames ? 1 : 2) && has_frames) order.push_back(axes.size());
  take(Axis::time, 2);
  take(Axis::unknown, 2);
  return order;
}

void check_pages(const Series& series) {
  const auto& [file, index] = series.pages.front();
  const Page& first = series.pages.front().page();
  const PageKind& kind = first.kind;
  if (!kind.dtype()) {
    refuse_read(file->path,
                fmt::format("it has samples of {} bits in format {}; save it with 8, 16, 32 or 64",
                            kind.bits, kind.sample_format));
  }
  for (const PageAt& other : series.pages) {
    if (other.page().kind != kind)
      refuse_read(
          other.file->path,
          fmt::format("page {} differs in size or type from the first of its series; save it again",
                      other.index + 1));
  }
  const std::size_t planes = series.layout.count() / kind.count();
  if (planes == series.pages.size() && first.depth == 1) return;
  if (series.pages.size() == 1 && planes >= first.depth && first.block != 0 &&
      series.layout.count() <= (file->size - first.block) / (kind.bits / 8))
    return;
  if (first.depth > 1)
    refuse_read(file->path,
                fmt::format("it has {} planes in one page, which are compressed, tiled or "
                            "truncated; convert it to OME-TIFF with bfconvert, of Bio-Formats",
                            first.depth));
  refuse_read(file->path, fmt::format("it has {} pages, but its description promises {}; it is "
                                      "truncated, so copy or save it again",
                                      series.pages.size(), planes));
}

/// Where the description says nothing, the resolution tags may. Programs that know no size write 1,
/// or a screen's 72 or 96 to the inch.
void measure_by_tags(Layout& layout, const Page& page) {
  constexpr double inch = 25400;
  const auto is_measured = [](const StoredAxis& axis) {
    return (axis.name == Axis::x || axis.name == Axis::y) && axis.spacing != 0;
  };
  const auto is_placeholder = [&](double density) {
    const double dots = density * inch / page.density_unit;
    return !(density > 0) || density == 1 || std::abs(dots - 72) < 1 || std::abs(dots - 96) < 1;
  };
  if (page.density_unit == 0 || std::ranges::any_of(layout.axes, is_measured) ||
      std::ranges::any_of(page.density, is_placeholder))
    return;
  const bool is_fine = page.density_unit / page.density[1] < 10;
  const double unit = page.density_unit / (is_fine ? 1 : 1000);
  layout.measure(Axis::y, unit / page.density[0], is_fine ? "um" : "mm");
  layout.measure(Axis::x, unit / page.density[1], is_fine ? "um" : "mm");
}

/// Ones without a unit stand for no spacing.
void drop_placeholders(Layout& layout) {
  const auto is_plain = [](const StoredAxis& axis) {
    return !is_spatial(axis.name) || axis.spacing == 0 || axis.spacing == 1;
  };
  const bool lacks_space =
      layout.space_unit == SpaceUnit::unknown && std::ranges::all_of(layout.axes, is_plain);
  for (StoredAxis& axis : layout.axes) {
    if (is_spatial(axis.name) ? lacks_space
                              : layout.time_unit == TimeUnit::unknown && axis.spacing == 1)
      axis.spacing = 0;
  }
}

}  // namespace

std::size_t Layout::count() const {
  std::size_t count = 1;
  for (const StoredAxis& axis : axes) count = Shape{count, axis.length}.count();
  return count;
}

void Layout::measure(Axis name, double spacing, std::string_view unit) {
  if (!std::isnormal(spacing)) return;
  spacing = name == Axis::time ? in_own_unit(spacing, unit, time_spellings, time_unit)
                               : in_own_unit(spacing, unit, space_spellings, space_unit);
  for (StoredAxis& axis : axes) {
    if (axis.name == name && std::isnormal(spacing)) axis.spacing = std::abs(spacing);
  }
}

std::vector<StoredAxis> axes_of_pages(const PageKind& kind, const std::vector<StoredAxis>& planes) {
  std::vector<StoredAxis> axes{{Axis::x, kind.width}, {Axis::y, kind.height}};
  axes.insert(kind.is_planar ? axes.end() : axes.begin(), {Axis::channel, kind.samples});
  axes.insert(axes.end(), planes.begin(), planes.end());
  return axes;
}

StoredArray open_series(const Series& series, std::string format) {
  check_pages(series);
  const SeriesValues values(series);
  const DType dtype = values.dtype;
  Layout layout = series.layout;
  if (values.is_coloured) layout.axes.insert(layout.axes.begin(), {Axis::channel, 3});
  drop_placeholders(layout);
  measure_by_tags(layout, series.pages.front().page());

  StoredArray array{std::move(format),
                    {{}, dtype},
                    {.space_unit = layout.space_unit, .time_unit = layout.time_unit}};
  Geometry& geometry = array.geometry;
  const AxisOrder order = array_order(layout.axes);
  ArraySpec unmerged{{}, dtype};
  for (const std::size_t i : order) {
    const auto [name, length, spacing] =
        i < layout.axes.size() ? layout.axes[i] : StoredAxis{Axis::z, 1};
    unmerged.shape = unmerged.shape.with(unmerged.shape.rank(), length);
    if (name == Axis::unknown || !find_axis(geometry.axes, name)) {
      geometry.axes.push_back(name);
      geometry.spacing.push_back(spacing);
    }
    const std::size_t axis = geometry.axes.size() - 1;
    array.spec.shape = array.spec.shape.with(axis, array.spec.shape[axis] * length);
  }
  if (const auto axis = find_axis(geometry.axes, Axis::channel);
      axis && layout.channels.size() == array.spec.shape[*axis])
    geometry.channels = layout.channels;
  if (std::ranges::count(geometry.spacing, 0) == std::ssize(geometry.spacing))
    geometry.spacing.clear();
  detail::Fields{.tiff = values.display}.put_into(geometry);

  AxisOrder in_file(order.size());
  std::iota(in_file.begin(), in_file.end(), 0);
  std::ranges::sort(in_file, {}, [&](std::size_t axis) { return order[axis]; });
  const RangeReader ranges = in_threads(values.read, size_of(dtype));
  if (unmerged.shape.rank() == array.spec.shape.rank()) {
    array.read_from(in_file, ranges);
  } else {
    const PartReader read = reading_ranges(unmerged, in_file, ranges);
    array.read = [=](std::span<std::byte> bytes) { read({unmerged.shape}, bytes.data()); };
  }
  return array;
}

}  // namespace ndcl
