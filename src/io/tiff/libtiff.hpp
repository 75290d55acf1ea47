#pragma once

#include <tiffio.h>

#include <filesystem>
#include <string>

#include "io/input_file.hpp"
#include "ndcl/core/dtype.hpp"

namespace ndcl {

constexpr std::size_t sample_format_of(DType dtype) {
  if (is_complex(dtype)) return SAMPLEFORMAT_COMPLEXIEEEFP;
  if (dtype >= DType::float32) return SAMPLEFORMAT_IEEEFP;
  return dtype >= DType::int8 && dtype <= DType::int64 ? SAMPLEFORMAT_INT : SAMPLEFORMAT_UINT;
}

/// What libtiff reads through.
struct TiffAccess {
  InputFile file;
  std::size_t position = 0;
  /// Null until the header has been read.
  TIFF* reader = nullptr;
};

/// A TIFF file that is open for reading, for one thread at a time. It gathers what libtiff would
/// print.
class TiffFile {
 public:
  explicit TiffFile(const std::filesystem::path& path);
  TiffFile(const TiffFile&) = delete;
  TiffFile& operator=(const TiffFile&) = delete;
  ~TiffFile();

  /// Null if it could not be opened.
  operator TIFF*() const { return handle_; }

  /// The first error since `forget`; empty if there was none.
  [[nodiscard]] const std::string& error() const { return error_; }
  /// Whether libtiff has since then dropped the tag of that name, as flawed or cut off.
  [[nodiscard]] bool has_dropped(std::string_view tag) const;
  void forget();

  /// A tag of the current page, or its default.
  template <class T>
  [[nodiscard]] T get(ttag_t tag, T otherwise = {}) const {
    TIFFGetFieldDefaulted(handle_, tag, &otherwise);
    return otherwise;
  }

 private:
  std::string error_;
  std::string dropped_;
  TiffAccess access_;
  TIFF* handle_ = nullptr;
};

}  // namespace ndcl
