// TIFF with a page in one strip, and the values of all pages in one block.

#include <algorithm>
#include <array>

#include "core/text.hpp"
#include "data/axes.hpp"
#include "data/axis_order.hpp"
#include "data/header_fields.hpp"
#include "io/formats.hpp"
#include "io/output_file.hpp"
#include "io/tiff/descriptions.hpp"
#include "io/tiff/libtiff.hpp"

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

void describe_page(TIFF* tiff, const Hyperstack& stack, bool compress) {
  const auto& [spec, geometry, samples] = stack;
  const auto set = [tiff](ttag_t tag, std::size_t value) {
    TIFFSetField(tiff, tag, static_cast<std::uint32_t>(value));
  };
  set(TIFFTAG_IMAGELENGTH, spec.shape[rows]);
  set(TIFFTAG_IMAGEWIDTH, spec.shape[columns]);
  set(TIFFTAG_ROWSPERSTRIP, spec.shape[rows]);
  set(TIFFTAG_SAMPLESPERPIXEL, samples);
  set(TIFFTAG_BITSPERSAMPLE, 8 * size_of(spec.dtype));
  set(TIFFTAG_SAMPLEFORMAT, sample_format_of(spec.dtype));
  set(TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
  const auto& [is_min_white, table] = detail::Fields::of(geometry).tiff;
  const std::size_t entries = table ? table->size() / 3 : 0;
  const bool has_table = samples == 1 && ((spec.dtype == DType::uint8 && entries == 256) ||
                                          (spec.dtype == DType::uint16 && entries == 65536));
  set(TIFFTAG_PHOTOMETRIC, samples > 1    ? PHOTOMETRIC_RGB
                           : has_table    ? PHOTOMETRIC_PALETTE
                           : is_min_white ? PHOTOMETRIC_MINISWHITE
                                          : PHOTOMETRIC_MINISBLACK);
  if (has_table) {
    TIFFSetField(tiff, TIFFTAG_COLORMAP, table->data(), table->data() + entries,
                 table->data() + 2 * entries);
  }
  set(TIFFTAG_COMPRESSION, compress ? COMPRESSION_ADOBE_DEFLATE : COMPRESSION_NONE);
  set(TIFFTAG_RESOLUTIONUNIT, RESUNIT_NONE);
  if (const auto spacing = known_spacing(geometry, rows))
    TIFFSetField(tiff, TIFFTAG_YRESOLUTION, 1 / *spacing);
  if (const auto spacing = known_spacing(geometry, columns))
    TIFFSetField(tiff, TIFFTAG_XRESOLUTION, 1 / *spacing);
}

/// A file with the tags of all pages, to which their values are then added in turn.
class TiffWriter {
 public:
  TiffWriter(const SaveRequest& request, const OutputFile& file)
      : file_(file),
        compress_(request.compress),
        slots_(page_order(request)),
        stack_(stack_of(request, slots_)),
        description_(description_for(request, stack_)),
        tiff_(file.temporary().path(), needs_big_tiff() ? "w8" : "w") {
    // ImageJ takes the pages' values to be one block, so all their tags go first.
    for (std::size_t i = 0; i < stack_.pages(); ++i) {
      check();
      describe_page(tiff_, stack_, compress_);
      if (i == 0) TIFFSetField(tiff_, TIFFTAG_IMAGEDESCRIPTION, description_.c_str());
      TIFFDeferStrileArrayWriting(tiff_);
      TIFFWriteCheck(tiff_, 0, "ndcl");
      TIFFWriteDirectory(tiff_);
    }
  }

  [[nodiscard]] std::size_t pages() const { return stack_.pages(); }
  [[nodiscard]] std::size_t page_bytes() const { return stack_.spec.bytes() / pages(); }

  /// The first three are those of a page.
  [[nodiscard]] AxisOrder order() const {
    const bool is_rgb = stack_.samples > 1;
    return {is_rgb ? slots_[channels] : no_axis, slots_[columns], slots_[rows],
            is_rgb ? no_axis : slots_[channels], slots_[slices],  slots_[frames]};
  }

  /// Without values it leaves room for them. Says where they lie.
  std::size_t add_page(const std::byte* values) {
    std::exchange(has_values_, true) ? TIFFReadDirectory(tiff_) : TIFFSetDirectory(tiff_, 0);
    if (compress_) TIFFSetField(tiff_, TIFFTAG_ZIPQUALITY, deflate_level);
    if (values == nullptr) {
      tiff_.leave_room(page_bytes());
    } else {
      TIFFWriteEncodedStrip(tiff_, 0, const_cast<std::byte*>(values),
                            static_cast<tmsize_t>(page_bytes()));
    }
    TIFFForceStrileArrayWriting(tiff_);
    check();
    return TIFFGetStrileOffset(tiff_, 0);
  }

 private:
  static Hyperstack stack_of(const SaveRequest& request, const AxisOrder& slots) {
    Hyperstack stack{
        {reordered(request.array.shape(), slots), request.array.dtype()}, request.geometry, 1};
    stack.geometry.spacing.clear();
    for (const std::size_t axis : slots) {
      // An axis that only borrows a place does not lend it its spacing.
      const Axis name = name_at(request.geometry, axis);
      const Axis role = page_roles.at(stack.geometry.spacing.size());
      const bool suits =
          name == role || name == Axis::unknown || (name == Axis::slice && role == Axis::z);
      stack.geometry.spacing.push_back(suits ? known_spacing(request.geometry, axis).value_or(0)
                                             : 0);
    }
    if (name_at(request.geometry, slots[channels]) == Axis::channel &&
        stack.spec.shape[channels] == 3 && stack.spec.dtype == DType::uint8 &&
        request.geometry.channels.empty())
      stack.samples = 3;
    return stack;
  }

  static std::string description_for(const SaveRequest& request, const Hyperstack& stack) {
    const DType dtype = stack.spec.dtype;
    if (to_lower(request.path.stem().string()).ends_with(".ome") && fits_ome(dtype))
      return format_ome(stack);
    return fits_imagej(dtype) ? format_imagej(stack) : format_shaped(stack);
  }

  /// With room for each page's tags, and for values that grow when they are deflated.
  [[nodiscard]] bool needs_big_tiff() const {
    const Palette& table = detail::Fields::of(stack_.geometry).tiff.lookup_table;
    const std::size_t tags = 1024 + (table ? 2 * table->size() : 0);
    return description_.size() + pages() * (page_bytes() + page_bytes() / 100 + tags) > UINT32_MAX;
  }

  void check() const {
    if (tiff_ == nullptr || !tiff_.error().empty()) file_.refuse_incomplete(tiff_.error());
  }

  const OutputFile& file_;
  bool compress_;
  AxisOrder slots_;
  Hyperstack stack_;
  std::string description_;
  TiffFile tiff_;
  bool has_values_ = false;
};

}  // namespace

Blank begin_tiff(const SaveRequest& request) {
  Blank blank{std::make_unique<OutputFile>(request.path)};
  TiffWriter writer(request, *blank.file);
  blank.room.order = writer.order();
  blank.room.offset = writer.add_page(nullptr);
  for (std::size_t page = 1; page < writer.pages(); ++page) {
    if (writer.add_page(nullptr) != blank.room.offset + page * writer.page_bytes())
      blank.file->refuse_incomplete("libtiff has put its pages apart");
  }
  blank.file->leave_room(blank.room.offset + request.array.bytes());
  return blank;
}

void pack_tiff(const SaveRequest& request, const PartReader& values) {
  OutputFile file(request.path);
  {
    TiffWriter writer(request, file);
    const auto add_pages = [&](const Part& /*part*/, std::span<const std::byte> bytes) {
      for (std::size_t at = 0; at < bytes.size(); at += writer.page_bytes())
        writer.add_page(&bytes[at]);
    };
    read_in_order(request.array.spec(), writer.order(), values, add_pages, 3);
  }
  file.commit();
}

}  // namespace ndcl
