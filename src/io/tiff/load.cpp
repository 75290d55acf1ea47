// TIFF as height x width [x channels] x slices x frames.

#include <fmt/format.h>

#include <cmath>
#include <memory>

#include "core/arithmetic.hpp"
#include "data/strided_copy.hpp"
#include "io/elements.hpp"
#include "io/formats.hpp"
#include "io/input_file.hpp"
#include "io/location.hpp"
#include "io/tiff/imagej.hpp"
#include "io/tiff/libtiff.hpp"
#include "io/tiff/piece.hpp"

namespace ndcl {
namespace {

/// What all pages must share.
struct Page {
  std::size_t height = 0;
  std::size_t width = 0;
  std::size_t samples = 0;
  std::size_t bits = 0;
  std::size_t sample_format = 0;

  Page() = default;
  explicit Page(const TiffFile& tiff)
      : height(tiff.get<std::uint32_t>(TIFFTAG_IMAGELENGTH)),
        width(tiff.get<std::uint32_t>(TIFFTAG_IMAGEWIDTH)),
        samples(tiff.get<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL)),
        bits(tiff.get<std::uint16_t>(TIFFTAG_BITSPERSAMPLE)),
        sample_format(tiff.get<std::uint16_t>(TIFFTAG_SAMPLEFORMAT)) {}
  bool operator==(const Page&) const = default;

  [[nodiscard]] bool is_half() const { return sample_format == SAMPLEFORMAT_IEEEFP && bits == 16; }
  [[nodiscard]] std::size_t element_bytes() const { return divide_up(bits, 8); }
  [[nodiscard]] std::size_t bytes() const { return height * width * samples * element_bytes(); }

  [[nodiscard]] std::optional<DType> dtype() const {
    if (bits == 1 && samples == 1) return DType::boolean;
    if (is_half()) return DType::float32;
    for (auto code = static_cast<int>(DType::int8); code <= static_cast<int>(DType::complex128);
         ++code) {
      const auto dtype = static_cast<DType>(code);
      if (sample_format_of(dtype) == sample_format && 8 * size_of(dtype) == bits) return dtype;
    }
    return std::nullopt;
  }
};

std::size_t best_compression(const TiffFile& tiff) {
  const auto scheme = tiff.get<std::uint16_t>(TIFFTAG_COMPRESSION);
  if (scheme == COMPRESSION_NONE) return 1;
  const bool is_simple = scheme == COMPRESSION_LZW || scheme == COMPRESSION_PACKBITS ||
                         scheme == COMPRESSION_DEFLATE || scheme == COMPRESSION_ADOBE_DEFLATE;
  return is_simple ? 4 * best_deflation : std::size_t{1} << 16;
}

class Reader {
 public:
  explicit Reader(const std::filesystem::path& path) : file_(path), tiff_(path, "rm") {
    check(tiff_ != nullptr);
    do {
      if ((tiff_.get<std::uint32_t>(TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE) == 0) add_page();
    } while (TIFFReadDirectory(tiff_) != 0);
    check(!offsets_.empty() && TIFFSetSubDirectory(tiff_, offsets_.front()) != 0);
  }

  /// Call it once, before `read`.
  StoredArray describe() {
    const Page& page = page_;
    if (!page.dtype()) {
      file_.refuse(
          fmt::format("it has samples of {} bits in format {}; save it with 8, 16, 32 or 64",
                      page.bits, page.sample_format));
    }
    const auto imagej = parse_hyperstack(tiff_.get<const char*>(TIFFTAG_IMAGEDESCRIPTION, ""));
    const Hyperstack stack = imagej.value_or(Hyperstack{.slices = offsets_.size()});
    pages_ = Shape{stack.channels, stack.slices, stack.frames}.count();
    StoredArray stored{
        imagej ? "ImageJ TIFF" : "TIFF",
        {{page.height, page.width}, page.dtype().value()},
        {.axes = {Axis::y, Axis::x}, .space_unit = stack.space_unit, .time_unit = stack.time_unit},
        {}};
    // Other programs give the size on paper there.
    for (const ttag_t tag : {TIFFTAG_YRESOLUTION, TIFFTAG_XRESOLUTION}) {
      const double density = imagej ? tiff_.get<float>(tag) : 1;
      stored.geometry.spacing.push_back(std::isnormal(density) ? 1 / std::abs(density) : 1);
    }
    const auto add_axis = [&](Axis name, std::size_t length, double spacing) {
      stored.spec.shape = stored.spec.shape.with(stored.spec.shape.rank(), length);
      stored.geometry.axes.push_back(name);
      stored.geometry.spacing.push_back(spacing);
    };
    if (page.samples * stack.channels > 1)
      add_axis(Axis::channel, page.samples * stack.channels, 1);
    if (stack.slices * stack.frames > 1) add_axis(Axis::z, stack.slices, stack.slice_spacing);
    if (stack.frames > 1) add_axis(Axis::time, stack.frames, stack.frame_interval);

    if (is_one_block()) {
      file_.require(TIFFGetStrileOffset(tiff_, 0), pages_ * page.bytes());
    } else if (pages_ != offsets_.size()) {
      file_.refuse(fmt::format("it has {} pages, but its ImageJ header promises {}; save it again",
                               offsets_.size(), pages_));
    }
    return stored;
  }

  void read(std::span<std::byte> bytes) {
    const std::span<std::byte> own = bytes.last(pages_ * page_.bytes());
    for (std::size_t i = 0; i < pages_; ++i) {
      std::byte* const to = &own[i * page_.bytes()];
      is_one_block() ? read_from_block(i, to) : read_page(i, to);
    }
    if (page_.is_half()) widen_halves(bytes);
  }

 private:
  /// A strip or a tile, of all samples or of one.
  struct Piece {
    std::size_t height;
    std::size_t width;
    std::size_t samples;
  };

  void check(bool is_good, std::string_view cause = "its sizes do not agree") const {
    if (is_good && tiff_.error().empty()) return;
    file_.refuse(
        fmt::format("it is not a TIFF file, or is truncated or damaged ({}); save it again",
                    tiff_.error().empty() ? cause : tiff_.error()));
  }

  [[nodiscard]] Piece piece() const {
    const bool is_planar = tiff_.get<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
    const std::size_t samples = is_planar ? 1 : page_.samples;
    if (TIFFIsTiled(tiff_) != 0) {
      return {tiff_.get<std::uint32_t>(TIFFTAG_TILELENGTH),
              tiff_.get<std::uint32_t>(TIFFTAG_TILEWIDTH), samples};
    }
    return {std::min<std::size_t>(page_.height, tiff_.get<std::uint32_t>(TIFFTAG_ROWSPERSTRIP)),
            page_.width, samples};
  }

  void add_page() {
    if (offsets_.empty()) page_ = Page(tiff_);
    if (Page(tiff_) != page_) {
      file_.refuse(
          fmt::format("page {} differs in size or type from the first; save the pages apart",
                      offsets_.size() + 1));
    }
    const auto [height, width, samples] = piece();
    const std::size_t bits = std::max(Shape{height, width, samples}.count(),
                                      Shape{page_.height, page_.width, page_.samples}.count()) *
                             page_.bits;
    least_file_bytes_ += bits / 8 / best_compression(tiff_);
    check(height * width > 0 && page_.bytes() > 0);
    file_.require(0, least_file_bytes_);
    const std::uint32_t pieces =
        TIFFIsTiled(tiff_) != 0 ? TIFFNumberOfTiles(tiff_) : TIFFNumberOfStrips(tiff_);
    for (std::uint32_t i = 0; i < pieces; ++i)
      file_.require(TIFFGetStrileOffset(tiff_, i), TIFFGetStrileByteCount(tiff_, i));
    offsets_.push_back(TIFFCurrentDirOffset(tiff_));
  }

  /// Beyond 4 GiB, ImageJ describes only the first page and lets the others' values follow.
  [[nodiscard]] bool is_one_block() const {
    return offsets_.size() == 1 && pages_ > 1 && best_compression(tiff_) == 1 && page_.bits >= 8;
  }

  void read_from_block(std::size_t index, std::byte* to) {
    buffer_.resize(page_.bytes());
    file_.read(TIFFGetStrileOffset(tiff_, 0) + index * buffer_.size(), buffer_);
    to_native_order(buffer_, size_of(real_of(page_.dtype().value())) / (page_.is_half() ? 2 : 1),
                    TIFFIsBigEndian(tiff_) != 0 ? std::endian::big : std::endian::little);
    place({page_.height, page_.width, page_.samples}, {0, 0, 0}, to);
  }

  void read_page(std::size_t index, std::byte* to) {
    check(TIFFSetSubDirectory(tiff_, offsets_[index]) != 0);
    if (tiff_.get<std::uint16_t>(TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_YCBCR) {
      if (tiff_.get<std::uint16_t>(TIFFTAG_COMPRESSION) != COMPRESSION_JPEG)
        file_.refuse("its colours are YCbCr; save it as RGB");
      TIFFSetField(tiff_, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
    }
    const Piece size = piece();
    const Shape grid{divide_up(page_.width, size.width), divide_up(page_.height, size.height),
                     page_.samples / size.samples};
    const std::size_t row_bytes = divide_up(size.width * size.samples * page_.bits, 8);
    buffer_.resize(size.height * size.width * size.samples * page_.element_bytes());
    for (std::size_t i = 0; i < grid.count(); ++i) {
      const Position at = grid.position_of(i);
      check(decoder_.decode(static_cast<std::uint32_t>(i),
                            std::min(size.height, page_.height - at[1] * size.height), row_bytes,
                            size.samples, buffer_),
            "its pixels cannot be unpacked, or fail their checksum");
      if (page_.bits == 1) unpack_bits(size, row_bytes);
      place(size, {at[1] * size.height, at[0] * size.width, at[2]}, to);
    }
  }

  /// From the end, so that no byte is overwritten before it is used.
  void unpack_bits(const Piece& size, std::size_t row_bytes) {
    for (std::size_t i = size.height * size.width; i-- > 0;) {
      const std::size_t x = i % size.width;
      buffer_[i] = buffer_[i / size.width * row_bytes + x / 8] >> (7 - x % 8) & std::byte{1};
    }
  }

  /// Copies the buffer to its place in a page.
  void place(const Piece& size, const Piece& corner, std::byte* page) const {
    const std::size_t element = page_.element_bytes();
    const std::size_t column = page_.height * element;
    const std::size_t plane = page_.width * column;
    const std::size_t pixel = size.samples * element;
    copy_strided(
        buffer_.data(),
        page + corner.height * element + corner.width * column + corner.samples * plane,
        {{std::min(size.height, page_.height - corner.height), size.width * pixel, element},
         {std::min(size.width, page_.width - corner.width), pixel, column},
         {size.samples, element, plane}},
        element);
  }

  InputFile file_;
  TiffFile tiff_;
  PieceDecoder decoder_{tiff_};
  Page page_;
  /// Where each page is described.
  std::vector<std::uint64_t> offsets_;
  std::size_t least_file_bytes_ = 0;
  std::size_t pages_ = 0;
  std::vector<std::byte> buffer_;
};

}  // namespace

StoredArray open_tiff(const std::filesystem::path& path) {
  // A Reader holds libtiff's lock, so none may stay open while the caller goes on to save.
  StoredArray stored = Reader(path).describe();
  stored.read = [path, spec = stored.spec](std::span<std::byte> bytes) {
    Reader reader(path);
    if (reader.describe().spec != spec) refuse_read(path, "it changed while it was being read");
    reader.read(bytes);
  };
  return stored;
}

}  // namespace ndcl
