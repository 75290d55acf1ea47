// TIFF as an ImageJ hyperstack, with a page in one strip.

#include <algorithm>
#include <array>

#include "data/axes.hpp"
#include "data/axis_order.hpp"
#include "data/strided_copy.hpp"
#include "io/elements.hpp"
#include "io/formats.hpp"
#include "io/output_file.hpp"
#include "io/tiff/imagej.hpp"
#include "io/tiff/libtiff.hpp"

namespace ndcl {
namespace {

enum PageSlot { rows, columns, channels, slices, frames };

/// Without names, the axes after the first two are slices and frames, or channels as well.
AxisOrder page_order(const SaveRequest& request) {
  constexpr std::array roles{Axis::y, Axis::x, Axis::channel, Axis::z, Axis::time};
  const Shape& shape = request.array.shape();
  const std::vector<Axis>& names = request.geometry.axes;
  if (shape.count() > 0 && std::ranges::all_of(shape, [](auto n) { return n <= UINT32_MAX; })) {
    auto order = order_by_role(shape, names, std::array{Axis::y, Axis::x, Axis::z, Axis::time});
    if (order && !find_axis(names, Axis::channel)) {
      order->insert(order->begin() + channels, no_axis);
      return *order;
    }
    if (const auto with_channels = order_by_role(shape, names, roles)) return *with_channels;
  }
  request.refuse("TIFF holds up to 5 axes, each from 1 to 2^32 long", "use .mat or .npy");
}

void describe_page(TIFF* tiff, const ArraySpec& spec, std::size_t samples, bool compress) {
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
  set(TIFFTAG_PHOTOMETRIC, samples > 1 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
  set(TIFFTAG_COMPRESSION, compress ? COMPRESSION_ADOBE_DEFLATE : COMPRESSION_NONE);
  set(TIFFTAG_RESOLUTIONUNIT, RESUNIT_NONE);
}

}  // namespace

void save_tiff(const SaveRequest& request) {
  const Geometry& geometry = request.geometry;
  const AxisOrder order = page_order(request);
  const Values values = rearranged(request.array, order, reordered(request.array.shape(), order));
  const auto& [shape, dtype] = values.spec;
  const bool is_rgb = name_at(geometry, order[channels]) == Axis::channel && shape[channels] == 3 &&
                      dtype == DType::uint8;
  const std::size_t samples = is_rgb ? 3 : 1;
  const std::string description = format_hyperstack(
      {shape[channels] / samples, shape[slices], shape[frames], spacing_at(geometry, order[slices]),
       spacing_at(geometry, order[frames]), geometry.space_unit, geometry.time_unit});

  const std::size_t element = size_of(dtype);
  std::vector<std::byte> page(shape.stride(channels) * samples * element);
  const std::size_t pages = values.bytes().size() / page.size();
  const std::vector<CopyAxis> axes{{shape[rows], element, shape[columns] * samples * element},
                                   {shape[columns], shape[rows] * element, samples * element},
                                   {samples, shape.stride(channels) * element, element}};
  // With room for each page's tags, and for values that grow when they are deflated.
  const bool needs_big_tiff = pages * (page.size() + page.size() / 100 + 1024) > UINT32_MAX;

  OutputFile file(request.path);
  {
    const TiffFile tiff(file.temporary().path(), needs_big_tiff ? "w8" : "w");
    // ImageJ takes the pages' values to be one block, so all their tags go first.
    for (std::size_t i = 0; i < pages && tiff.error().empty(); ++i) {
      describe_page(tiff, values.spec, samples, request.compress);
      TIFFSetField(tiff, TIFFTAG_YRESOLUTION, 1 / spacing_at(geometry, order[rows]));
      TIFFSetField(tiff, TIFFTAG_XRESOLUTION, 1 / spacing_at(geometry, order[columns]));
      if (i == 0) TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, description.c_str());
      TIFFDeferStrileArrayWriting(tiff);
      TIFFWriteCheck(tiff, 0, "ndcl");
      TIFFWriteDirectory(tiff);
    }
    for (std::size_t i = 0; i < pages && tiff.error().empty(); ++i) {
      i == 0 ? TIFFSetDirectory(tiff, 0) : TIFFReadDirectory(tiff);
      if (request.compress) TIFFSetField(tiff, TIFFTAG_ZIPQUALITY, deflate_level);
      copy_strided(&values.bytes()[i * page.size()], page.data(), axes, element);
      TIFFWriteEncodedStrip(tiff, 0, page.data(), static_cast<tmsize_t>(page.size()));
      TIFFForceStrileArrayWriting(tiff);
    }
    if (!tiff.error().empty()) file.refuse_incomplete(tiff.error());
  }
  file.commit();
}

}  // namespace ndcl
