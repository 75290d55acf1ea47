#include "io/tiff/page_reader.hpp"

#include <cstring>

#include "core/arithmetic.hpp"
#include "core/parallel.hpp"
#include "io/elements.hpp"
#include "io/input_file.hpp"
#include "io/tiff/piece.hpp"

namespace ndcl {
namespace {

constexpr std::size_t most_kept_bytes = std::size_t{16} << 20;

/// Samples follow each other from the highest bit on, in either byte order.
template <class T>
void unpack_bits(std::span<const std::byte> row, std::size_t bits, std::span<std::byte> into) {
  std::uint32_t held = 0;
  std::size_t count = 0;
  auto next = row.begin();
  for (std::size_t at = 0; at < into.size(); at += sizeof(T)) {
    for (; count < bits; count += 8) held = held << 8 | static_cast<std::uint32_t>(*next++);
    count -= bits;
    const auto value = static_cast<T>(held >> count & ((1U << bits) - 1));
    std::memcpy(&into[at], &value, sizeof(T));
  }
}

}  // namespace

/// One file, open for one thread.
class PageReader::Handle {
 public:
  explicit Handle(const std::filesystem::path& path) : file_(path) {}

  [[nodiscard]] const InputFile& file() const { return file_; }

  /// The rows from `row` on that are stored together, of all samples or of one.
  std::vector<std::byte> unpack(const Page& page, std::size_t sample, std::size_t row,
                                std::size_t element) {
    const TiffFile& tiff = turn_to(page);
    const PageKind& kind = page.kind;
    const PieceSize size = PieceSize::of(tiff);
    const std::size_t samples = kind.is_planar ? 1 : kind.samples;
    const std::size_t rows = std::min(size.height, kind.height - row);
    const std::size_t across = divide_up(kind.width, size.width);
    const std::size_t first =
        (sample * divide_up(kind.height, size.height) + row / size.height) * across;
    const std::size_t stored_row = divide_up(size.width * samples * kind.bits, 8);
    const std::size_t pixel = samples * element;

    std::vector<std::byte> band(rows * kind.width * pixel);
    piece_.resize(std::max(piece_.size(), size.height * stored_row));
    PieceDecoder decoder(tiff);
    for (std::size_t i = 0; i < across; ++i) {
      if (!decoder.decode(static_cast<std::uint32_t>(first + i), rows, stored_row, samples,
                          piece_) ||
          !tiff.error().empty())
        refuse_damaged_tiff(file_.path(), tiff,
                            "its pixels cannot be unpacked, or fail their checksum");
      for (std::size_t y = 0; y < rows; ++y) {
        const auto from = std::span(piece_).subspan(y * stored_row, stored_row);
        const auto to =
            std::span(band).subspan((y * kind.width + i * size.width) * pixel,
                                    std::min(size.width, kind.width - i * size.width) * pixel);
        if (kind.bits % 8 != 0) {
          (element == 1 ? unpack_bits<std::uint8_t> : unpack_bits<std::uint16_t>)(from, kind.bits,
                                                                                  to);
        } else {
          std::memcpy(to.data(), from.data(), to.size());
        }
      }
    }
    return band;
  }

 private:
  const TiffFile& turn_to(const Page& page) {
    TiffFile& tiff = tiff_ ? *tiff_ : tiff_.emplace(file_.path());
    if (tiff == nullptr ||
        (TIFFCurrentDirOffset(tiff) != page.directory &&
         TIFFSetSubDirectory(tiff, page.directory) == 0) ||
        PageKind::of(tiff) != page.kind || PieceSize::of(tiff).height != page.band_height)
      file_.refuse("it changed while it was being read");
    if (tiff.get<std::uint16_t>(TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_YCBCR) {
      if (tiff.get<std::uint16_t>(TIFFTAG_COMPRESSION) != COMPRESSION_JPEG)
        file_.refuse("its colours are YCbCr; save it as RGB");
      TIFFSetField(tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
    }
    tiff.forget();
    return tiff;
  }

  InputFile file_;
  std::optional<TiffFile> tiff_;
  std::vector<std::byte> piece_;
};

PageReader::PageReader(std::vector<PageAt> pages)
    : pages_(std::move(pages)),
      kind_(pages_.front().page().kind),
      element_(divide_up(kind_.bits, 8)),
      threads_(copying_threads()) {}

PageReader::~PageReader() = default;

void PageReader::read(std::size_t first, std::span<std::byte> into) {
  for (auto rest = into.last(into.size() / (kind_.is_half() ? 2 : 1)); !rest.empty();) {
    const std::size_t page = std::min(first / kind_.count(), pages_.size() - 1);
    const std::size_t within = first - page * kind_.count();
    const auto own = page + 1 == pages_.size()
                         ? rest
                         : rest.first(std::min(rest.size(), (kind_.count() - within) * element_));
    const std::size_t count = pages_[page].page().block != 0 ? read_plain(pages_[page], within, own)
                                                             : read_unpacked(page, within, own);
    first += count;
    rest = rest.subspan(count * element_);
  }
  if (kind_.is_half()) widen_halves(into);
}

std::size_t PageReader::read_plain(const PageAt& at, std::size_t first, std::span<std::byte> into) {
  std::unique_ptr<Handle> handle = borrow(at);
  handle->file().read(at.page().block + first * element_, into);
  give_back(std::move(handle));
  to_native_order(into, element_ / (kind_.sample_format == SAMPLEFORMAT_COMPLEXIEEEFP ? 2 : 1),
                  at.file->order);
  return into.size() / element_;
}

std::size_t PageReader::read_unpacked(std::size_t page, std::size_t first,
                                      std::span<std::byte> into) {
  const PageAt& at = pages_[page];
  const std::size_t in_row = kind_.width * (kind_.is_planar ? 1 : kind_.samples);
  const std::size_t sample = first / in_row / kind_.height;
  const std::size_t row =
      first / in_row % kind_.height / at.page().band_height * at.page().band_height;
  const std::size_t start = (sample * kind_.height + row) * in_row;
  Band band = find(page * kind_.count() + start);
  if (!band) {
    std::unique_ptr<Handle> handle = borrow(at);
    band =
        std::make_shared<std::vector<std::byte>>(handle->unpack(at.page(), sample, row, element_));
    give_back(std::move(handle));
    keep(page * kind_.count() + start, band);
  }
  const auto rest = std::span(*band).subspan((first - start) * element_);
  const std::size_t bytes = std::min(rest.size(), into.size());
  std::memcpy(into.data(), rest.data(), bytes);
  return bytes / element_;
}

std::unique_ptr<PageReader::Handle> PageReader::borrow(const PageAt& at) {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find_if(idle_, [&](const auto& handle) {
    return handle->file().path().native() == at.file->path.native();
  });
  if (found == idle_.end()) return std::make_unique<Handle>(at.file->path);
  std::unique_ptr<Handle> handle = std::move(*found);
  idle_.erase(found);
  return handle;
}

void PageReader::give_back(std::unique_ptr<Handle> handle) {
  const std::scoped_lock lock(mutex_);
  // A set may have more files than a process may have open.
  if (idle_.size() == 2 * threads_) idle_.erase(idle_.begin());
  idle_.push_back(std::move(handle));
}

PageReader::Band PageReader::find(std::size_t start) {
  const std::scoped_lock lock(mutex_);
  const auto found = bands_.find(start);
  return found == bands_.end() ? nullptr : found->second;
}

void PageReader::keep(std::size_t start, const Band& band) {
  const std::scoped_lock lock(mutex_);
  if (!bands_.emplace(start, band).second) return;
  arrivals_.push_back(start);
  kept_bytes_ += band->size();
  // Each thread keeps its own band, however large.
  while (kept_bytes_ > most_kept_bytes && bands_.size() > threads_ + 1) {
    kept_bytes_ -= bands_.extract(arrivals_.front()).mapped()->size();
    arrivals_.pop_front();
  }
}

}  // namespace ndcl
