// TIFF with a page in one strip, and the values of all pages in one block.

#include <algorithm>
#include <array>
#include <memory>

#include "core/parallel.hpp"
#include "core/text.hpp"
#include "data/axes.hpp"
#include "data/axis_order.hpp"
#include "data/header_fields.hpp"
#include "io/deflate.hpp"
#include "io/formats.hpp"
#include "io/output_file.hpp"
#include "io/tiff/descriptions.hpp"
#include "io/tiff/directory.hpp"
#include "io/tiff/libtiff.hpp"
#include "ndcl/core/path.hpp"

namespace ndcl {
namespace {

using enum Hyperstack::Slot;

constexpr std::array page_roles{Axis::y, Axis::x, Axis::channel, Axis::z, Axis::time};

/// Without names, the axes after the first two are slices and frames, or channels as well.
AxisOrder page_order(const SaveRequest& request) {
  const Shape& shape = request.array.shape();
  const std::vector<Axis>& names = request.geometry.axes;
  if (shape.count() > 0 && std::ranges::all_of(shape, [](auto n) { return n <= UINT32_MAX; })) {
    auto order = order_by_role(shape, names, std::array{Axis::y, Axis::x, Axis::z, Axis::time});
    if (order && !find_axis(names, Axis::channel)) {
      order->insert(order->begin() + channels, no_axis);
    } else {
      order = order_by_role(shape, names, page_roles);
    }
    if (order) return *order;
  }
  request.refuse("TIFF holds up to 5 axes, each from 1 to 2^32 long", "use .mat or .npy");
}

Hyperstack stack_of(const SaveRequest& request, const AxisOrder& slots) {
  Hyperstack stack{
      {reordered(request.array.shape(), slots), request.array.dtype()}, request.geometry, 1};
  stack.geometry.spacing.clear();
  for (const std::size_t axis : slots) {
    // An axis that only borrows a place does not lend it its spacing.
    const Axis name = name_at(request.geometry, axis);
    const Axis role = page_roles.at(stack.geometry.spacing.size());
    const bool suits =
        name == role || name == Axis::unknown || (name == Axis::slice && role == Axis::z);
    stack.geometry.spacing.push_back(suits ? known_spacing(request.geometry, axis).value_or(0) : 0);
  }
  if (name_at(request.geometry, slots[channels]) == Axis::channel &&
      stack.spec.shape[channels] == 3 && stack.spec.dtype == DType::uint8 &&
      request.geometry.channels.empty())
    stack.samples = 3;
  return stack;
}

std::string description_for(const SaveRequest& request, const Hyperstack& stack) {
  const DType dtype = stack.spec.dtype;
  if (to_lower(text_of(request.path.stem())).ends_with(".ome") && fits_ome(dtype))
    return format_ome(stack);
  return fits_imagej(dtype) ? format_imagej(stack) : format_shaped(stack);
}

TiffDirectories directories_for(const SaveRequest& request, const Hyperstack& stack) {
  const auto& [spec, geometry, samples] = stack;
  TiffDirectories tags(description_for(request, stack));
  tags.set_long(TIFFTAG_IMAGELENGTH, spec.shape[rows]);
  tags.set_long(TIFFTAG_IMAGEWIDTH, spec.shape[columns]);
  tags.set_long(TIFFTAG_ROWSPERSTRIP, spec.shape[rows]);
  tags.set_short(TIFFTAG_SAMPLESPERPIXEL, samples);
  tags.set_short(TIFFTAG_BITSPERSAMPLE, 8 * size_of(spec.dtype), samples);
  tags.set_short(TIFFTAG_SAMPLEFORMAT, sample_format_of(spec.dtype), samples);
  tags.set_short(TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
  const auto& [is_min_white, table] = detail::Fields::of(geometry).tiff;
  const std::size_t entries = table ? table->size() / 3 : 0;
  const bool has_table = samples == 1 && ((spec.dtype == DType::uint8 && entries == 256) ||
                                          (spec.dtype == DType::uint16 && entries == 65536));
  tags.set_short(TIFFTAG_PHOTOMETRIC, samples > 1    ? PHOTOMETRIC_RGB
                                      : has_table    ? PHOTOMETRIC_PALETTE
                                      : is_min_white ? PHOTOMETRIC_MINISWHITE
                                                     : PHOTOMETRIC_MINISBLACK);
  if (has_table) tags.set_shorts(TIFFTAG_COLORMAP, *table);
  tags.set_short(TIFFTAG_COMPRESSION,
                 request.compress ? COMPRESSION_ADOBE_DEFLATE : COMPRESSION_NONE);
  tags.set_short(TIFFTAG_RESOLUTIONUNIT, RESUNIT_NONE);
  if (const auto spacing = known_spacing(geometry, rows))
    tags.set_rational(TIFFTAG_YRESOLUTION, 1 / *spacing);
  if (const auto spacing = known_spacing(geometry, columns))
    tags.set_rational(TIFFTAG_XRESOLUTION, 1 / *spacing);
  return tags;
}

/// How an array becomes pages. ImageJ takes their values to be one block, so all tags go first.
struct PagePlan {
  explicit PagePlan(const SaveRequest& request)
      : slots(page_order(request)),
        stack(stack_of(request, slots)),
        tags(directories_for(request, stack)),
        strips(stack.pages()) {}

  [[nodiscard]] std::size_t page_bytes() const { return stack.spec.bytes() / strips.size(); }

  /// The first three are those of a page.
  [[nodiscard]] AxisOrder order() const {
    const bool is_rgb = stack.samples > 1;
    return {is_rgb ? slots[channels] : no_axis, slots[columns], slots[rows],
            is_rgb ? no_axis : slots[channels], slots[slices],  slots[frames]};
  }

  AxisOrder slots;
  Hyperstack stack;
  TiffDirectories tags;
  std::vector<Strip> strips;
};

}  // namespace

Blank begin_tiff(const SaveRequest& request) {
  PagePlan plan(request);
  const std::size_t bytes = request.array.bytes();
  std::size_t offset = plan.tags.bytes(plan.strips, bytes).size();
  for (Strip& strip : plan.strips)
    strip = {std::exchange(offset, offset + plan.page_bytes()), plan.page_bytes()};
  Blank blank = Blank::with_header(request.path, plan.tags.bytes(plan.strips, bytes), bytes);
  blank.room.order = plan.order();
  return blank;
}

void pack_tiff(const SaveRequest& request, const PartReader& values) {
  PagePlan plan(request);
  const std::size_t most = plan.strips.size() * most_deflated(plan.page_bytes());
  OutputFile file(request.path);
  file.leave_room(plan.tags.bytes(plan.strips, most).size());
  auto strip = plan.strips.begin();
  const auto add_pages = [&](std::span<const std::byte> bytes) {
    for (const std::vector<std::byte>& page : deflated_pieces(bytes, plan.page_bytes())) {
      *strip++ = {file.size(), page.size()};
      file.append(page);
    }
  };
  request.read_in_order(plan.order(), values, add_pages, {.axes = 3, .times = copying_threads()});
  file.write_at(0, bytes_of(plan.tags.bytes(plan.strips, most)));
  file.commit();
}

}  // namespace ndcl
