#pragma once

#include <tiffio.h>

#include <filesystem>
#include <string>

#include "ndcl/core/dtype.hpp"

namespace ndcl {

constexpr std::size_t sample_format_of(DType dtype) {
  if (is_complex(dtype)) return SAMPLEFORMAT_COMPLEXIEEEFP;
  if (dtype >= DType::float32) return SAMPLEFORMAT_IEEEFP;
  return dtype >= DType::int8 && dtype <= DType::int64 ? SAMPLEFORMAT_INT : SAMPLEFORMAT_UINT;
}

/// What libtiff reads and writes through.
struct TiffAccess {
  int descriptor;
  /// Null unless the file is only read.
  TIFF* reader = nullptr;
};

/// An open TIFF file, for one thread at a time. It gathers what libtiff would print.
class TiffFile {
 public:
  TiffFile(const std::filesystem::path& path, const char* mode);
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

  /// Gives the current page's one strip its place at the file's end, and writes nothing there.
  void leave_room(std::size_t bytes) const;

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
