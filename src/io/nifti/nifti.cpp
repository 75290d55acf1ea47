// NIfTI-1 and -2 in one file, gzipped or not.

#include <fmt/format.h>
#include <zlib.h>

#include <memory>

#include "core/promotion.hpp"
#include "io/elements.hpp"
#include "io/formats.hpp"
#include "io/input_file.hpp"
#include "io/nifti/header.hpp"

namespace ndcl {
namespace {

/// A file's bytes, unpacked if they are gzipped.
class Unpacked {
 public:
  explicit Unpacked(const std::filesystem::path& path)
      : file_(path), stream_(gzopen(path.c_str(), "rbe"), gzclose) {
    if (!stream_) file_.refuse("zlib cannot open it");
    gzbuffer(stream_.get(), 256 << 10);
    is_gzipped_ = gzdirect(stream_.get()) == 0;
  }

  [[nodiscard]] bool is_gzipped() const { return is_gzipped_; }

  std::string head(std::size_t count) {
    std::string bytes(count, '\0');
    bytes.resize(gzfread(bytes.data(), 1, count, stream_.get()));
    return bytes;
  }

  /// A gzip stream ends with its length in 32 bits. Any other is a cut, a false header, or several
  /// streams in a row, and only unpacking tells which.
  void require(std::size_t offset, std::size_t count) {
    if (!is_gzipped()) return file_.require(offset, count);
    const std::size_t end = offset + count;
    if (end / best_deflation > file_.size()) refuse_damaged();
    if (file_.number(file_.size() - 4, 4, std::endian::little) == end % (1ULL << 32)) return;
    gzseek(stream_.get(), static_cast<z_off_t>(end - 1), SEEK_SET);
    if (gzgetc(stream_.get()) < 0) refuse_damaged();
  }

  void read(std::size_t offset, std::span<std::byte> into) {
    if (!is_gzipped()) return file_.read(offset, into);
    gzseek(stream_.get(), static_cast<z_off_t>(offset), SEEK_SET);
    const std::size_t count = gzfread(into.data(), 1, into.size(), stream_.get());
    // The checksum lies beyond whatever else follows the values.
    while (!head(1 << 16).empty()) continue;
    int error = Z_OK;
    gzerror(stream_.get(), &error);
    if (count != into.size() || error != Z_OK) refuse_damaged();
  }

 private:
  [[noreturn]] void refuse_damaged() const {
    file_.refuse("it is truncated or damaged; copy or save it again");
  }

  InputFile file_;
  std::unique_ptr<gzFile_s, decltype(&gzclose)> stream_;
  bool is_gzipped_ = false;
};

/// The stored components lie at the end of `bytes`.
void scale(std::span<std::byte> bytes, const NiftiHeader& header, DType result) {
  dispatch(real_of(header.stored.dtype), [&]<class Stored>(Stored /*unused*/) {
    if constexpr (std::is_arithmetic_v<Stored>) {
      const auto scaled = [&](Stored value, std::size_t /*index*/) {
        return static_cast<double>(value) * header.slope + header.intercept;
      };
      if (real_of(result) == DType::float64) return widen_in_place<Stored>(bytes, scaled);
      widen_in_place<Stored>(bytes, [&](Stored value, std::size_t index) {
        return static_cast<float>(scaled(value, index));
      });
    }
  });
}

AxisOrder nifti_order(const SaveRequest& request) {
  const auto order = order_by_role(request.array.shape(), request.geometry.axes, nifti_roles());
  if (!order || request.array.count() == 0)
    request.refuse("NIfTI holds up to 7 axes, none of them empty", "use .mat or .npy");
  return *order;
}

}  // namespace

StoredArray open_nifti(const std::filesystem::path& path) {
  const auto file = std::make_shared<Unpacked>(path);
  const NiftiHeader header = parse_nifti_header(file->head(NiftiHeader::most_bytes));
  const ArraySpec& stored = header.stored;
  file->require(header.offset, stored.bytes());

  const bool is_scaled = header.slope != 1 || header.intercept != 0;
  const ArraySpec spec{stored.shape, is_scaled ? averaging_type(stored.dtype) : stored.dtype};
  const auto read = [=](std::size_t first, std::span<std::byte> bytes) {
    const DType dtype = header.stored.dtype;
    const std::span<std::byte> own =
        bytes.last(bytes.size() / size_of(spec.dtype) * size_of(dtype));
    file->read(header.offset + first * size_of(dtype), own);
    to_native_order(own, size_of(real_of(dtype)), header.order);
    if (is_scaled) scale(bytes, header, spec.dtype);
  };
  StoredArray array{fmt::format("NIfTI-{}", header.version), spec, header.geometry};
  if (file->is_gzipped()) {
    array.read = std::bind_front(read, 0);
  } else {
    array.read_part = reading_ranges(spec, {}, read);
  }
  return array;
}

Blank begin_nifti(const SaveRequest& request) {
  const ArraySpec& spec = request.array.spec();
  const AxisOrder order = nifti_order(request);
  Blank blank = Blank::with_header(request.path, format_nifti_header(spec, request.geometry, order),
                                   spec.bytes());
  blank.room.order = order;
  return blank;
}

void save_gzipped_nifti(const SaveRequest& request) {
  const NDArray& array = request.array;
  const AxisOrder order = nifti_order(request);
  OutputFile file(request.path);
  file.append_deflated(OutputFile::Wrapper::gzip, [&](const Sink& sink) {
    sink(bytes_of(format_nifti_header(array.spec(), request.geometry, order)));
    sink(rearranged(array, order, reordered(array.shape(), order)).bytes());
  });
  file.commit();
}

}  // namespace ndcl
