#include "io/tiff/pages.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "io/input_file.hpp"
#include "io/location.hpp"

namespace ndcl {
namespace {

/// MetaMorph's, which has an entry for each plane.
constexpr ttag_t uic2_tag = 33629;

std::size_t best_compression(const TiffFile& tiff) {
  const auto scheme = tiff.get<std::uint16_t>(TIFFTAG_COMPRESSION);
  if (scheme == COMPRESSION_NONE) return 1;
  const bool is_simple = scheme == COMPRESSION_LZW || scheme == COMPRESSION_PACKBITS ||
                         scheme == COMPRESSION_DEFLATE || scheme == COMPRESSION_ADOBE_DEFLATE;
  return is_simple ? 4 * best_deflation : std::size_t{1} << 16;
}

std::size_t depth_of(const TiffFile& tiff) {
  std::uint32_t planes = 0;
  const void* entries = nullptr;
  if (TIFFFindField(tiff, uic2_tag, TIFF_ANY) != nullptr)
    TIFFGetField(tiff, uic2_tag, &planes, &entries);
  return std::max({1U, planes, tiff.get<std::uint32_t>(TIFFTAG_IMAGEDEPTH)});
}

/// Also checks that all pieces lie within the file.
std::uint64_t block_of(const TiffFile& tiff, const PageKind& kind, const InputFile& file) {
  const bool is_tiled = TIFFIsTiled(tiff) != 0;
  const std::uint64_t first = TIFFGetStrileOffset(tiff, 0);
  std::uint64_t end = first;
  bool is_gapless = true;
  for (std::uint32_t i = 0, count = is_tiled ? TIFFNumberOfTiles(tiff) : TIFFNumberOfStrips(tiff);
       i < count; ++i) {
    const std::uint64_t offset = TIFFGetStrileOffset(tiff, i);
    file.require(offset, TIFFGetStrileByteCount(tiff, i));
    is_gapless = is_gapless && offset == end;
    end = offset + TIFFGetStrileByteCount(tiff, i);
  }
  const bool is_plain = !is_tiled && best_compression(tiff) == 1 && kind.bits % 8 == 0 &&
                        tiff.get<std::uint16_t>(TIFFTAG_FILLORDER) == FILLORDER_MSB2LSB &&
                        tiff.get<std::uint16_t>(TIFFTAG_PHOTOMETRIC) != PHOTOMETRIC_YCBCR;
  return is_plain && is_gapless && end - first == kind.count() * kind.bits / 8 ? first : 0;
}

/// Pages share one where they can.
Palette palette_of(const TiffFile& tiff, const PageKind& kind, const Palette& earlier) {
  std::array<const std::uint16_t*, 3> parts{};
  if (tiff.get<std::uint16_t>(TIFFTAG_PHOTOMETRIC) != PHOTOMETRIC_PALETTE || kind.bits > 16 ||
      kind.samples != 1 || kind.sample_format != SAMPLEFORMAT_UINT ||
      TIFFGetField(tiff, TIFFTAG_COLORMAP, parts.data(), &parts[1], &parts[2]) == 0)
    return nullptr;
  std::vector<std::uint16_t> colours;
  for (const std::uint16_t* const part : parts)
    colours.insert(colours.end(), part, part + (std::size_t{1} << kind.bits));
  // Some writers use only the lower byte.
  if (std::ranges::max(colours) <= UINT8_MAX) {
    for (std::uint16_t& colour : colours) colour = static_cast<std::uint16_t>(colour * 257);
  }
  return earlier && *earlier == colours
             ? earlier
             : std::make_shared<const std::vector<std::uint16_t>>(std::move(colours));
}

double density_unit_of(const TiffFile& tiff) {
  const auto unit = tiff.get<std::uint16_t>(TIFFTAG_RESOLUTIONUNIT);
  return unit == RESUNIT_CENTIMETER ? 1e4 : unit == RESUNIT_INCH ? 25400 : 0;
}

Page current_page(const TiffFile& tiff, const InputFile& file, const std::vector<Page>& earlier) {
  const bool is_first = earlier.empty();
  for (const char* const tag :
       {"Predictor", "SampleFormat", "FillOrder", "ImageDepth", "Tag 33629"}) {
    if (tiff.has_dropped(tag))
      refuse_damaged_tiff(file.path(), tiff, fmt::format("{} is unreadable", tag));
  }
  if (is_first && tiff.has_dropped("ImageDescription"))
    refuse_damaged_tiff(file.path(), tiff, "its description is unreadable");
  const PageKind kind = PageKind::of(tiff);
  const std::string_view description = tiff.get<const char*>(TIFFTAG_IMAGEDESCRIPTION, "");
  const auto density = [&](ttag_t tag, std::string_view name) {
    return tiff.has_dropped(name) ? NAN : tiff.get<float>(tag);
  };
  return {
      kind,
      TIFFCurrentDirOffset(tiff),
      block_of(tiff, kind, file),
      PieceSize::of(tiff).height,
      depth_of(tiff),
      (tiff.get<std::uint32_t>(TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE) != 0,
      tiff.get<std::uint16_t>(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK) ==
          PHOTOMETRIC_MINISWHITE,
      palette_of(tiff, kind, is_first ? nullptr : earlier.back().palette),
      {density(TIFFTAG_YRESOLUTION, "YResolution"), density(TIFFTAG_XRESOLUTION, "XResolution")},
      density_unit_of(tiff),
      std::string(is_first || description.starts_with('{') ? description : "")};
}

/// Those below a page are expected to be its pyramid.
std::uint64_t first_page_below(const TiffFile& tiff) {
  std::uint16_t count = 0;
  const std::uint64_t* offsets = nullptr;
  return TIFFGetField(tiff, TIFFTAG_SUBIFD, &count, &offsets) != 0 && count > 0 ? *offsets : 0;
}

}  // namespace

PageKind PageKind::of(const TiffFile& tiff) {
  const std::size_t samples = tiff.get<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL);
  const std::size_t format = tiff.get<std::uint16_t>(TIFFTAG_SAMPLEFORMAT);
  return {tiff.get<std::uint32_t>(TIFFTAG_IMAGELENGTH),
          tiff.get<std::uint32_t>(TIFFTAG_IMAGEWIDTH),
          samples,
          tiff.get<std::uint16_t>(TIFFTAG_BITSPERSAMPLE),
          format == SAMPLEFORMAT_VOID ? SAMPLEFORMAT_UINT : format,
          samples > 1 && tiff.get<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE};
}

std::optional<DType> PageKind::dtype() const {
  if (bits == 1) return DType::boolean;
  if (is_half()) return DType::float32;
  if (sample_format == SAMPLEFORMAT_UINT && bits > 1 && bits < 16)
    return bits > 8 ? DType::uint16 : DType::uint8;
  for (auto code = static_cast<int>(DType::int8); code <= static_cast<int>(DType::complex128);
       ++code) {
    const auto dtype = static_cast<DType>(code);
    if (sample_format_of(dtype) == sample_format && 8 * size_of(dtype) == bits) return dtype;
  }
  return std::nullopt;
}

PieceSize PieceSize::of(const TiffFile& tiff) {
  if (TIFFIsTiled(tiff) != 0)
    return {tiff.get<std::uint32_t>(TIFFTAG_TILELENGTH),
            tiff.get<std::uint32_t>(TIFFTAG_TILEWIDTH)};
  return {std::min(tiff.get<std::uint32_t>(TIFFTAG_IMAGELENGTH),
                   tiff.get<std::uint32_t>(TIFFTAG_ROWSPERSTRIP)),
          tiff.get<std::uint32_t>(TIFFTAG_IMAGEWIDTH)};
}

PageFile::PageFile(const std::filesystem::path& file) : path(file) {
  const InputFile input(file);
  size = input.size();
  TiffFile tiff(file);
  if (tiff == nullptr) refuse_damaged_tiff(file, tiff, "it has no page");
  order = TIFFIsBigEndian(tiff) != 0 ? std::endian::big : std::endian::little;
  const std::uint64_t below = first_page_below(tiff);
  std::size_t least_bytes = 0;
  while (true) {
    const PageKind& kind = pages.emplace_back(current_page(tiff, input, pages)).kind;
    const auto [height, width] = PieceSize::of(tiff);
    if (height * width == 0 || kind.count() * kind.bits == 0)
      refuse_damaged_tiff(file, tiff, "its sizes do not agree");
    const std::size_t count =
        std::max(Shape{height, width, kind.is_planar ? 1 : kind.samples}.count(), kind.count());
    least_bytes += count * std::min<std::size_t>(kind.bits, 128) / 8 / best_compression(tiff);
    input.require(0, least_bytes);
    // A flaw that libtiff gets past is in a tag that it can do without.
    tiff.forget();
    if (TIFFLastDirectory(tiff) != 0) break;
    if (TIFFReadDirectory(tiff) == 0) refuse_damaged_tiff(file, tiff, "a page cannot be found");
  }
  if (below != 0 && TIFFSetSubDirectory(tiff, below) != 0 &&
      (tiff.get<std::uint32_t>(TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE) == 0 &&
      PageKind::of(tiff).count() >= pages.front().kind.count())
    refuse_read(file,
                "it keeps full-size planes in SubIFDs; convert it to OME-TIFF with bfconvert, of "
                "Bio-Formats");
}

void refuse_damaged_tiff(const std::filesystem::path& path, const TiffFile& tiff,
                         std::string_view cause) {
  refuse_read(path,
              fmt::format("it is not a TIFF file, or is truncated or damaged ({}); save it again",
                          tiff.error().empty() ? cause : tiff.error()));
}

}  // namespace ndcl
