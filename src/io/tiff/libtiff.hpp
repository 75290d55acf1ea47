#pragma once

#include <tiffio.h>

#include <filesystem>
#include <mutex>
#include <string>

#include "ndcl/core/dtype.hpp"

namespace ndcl {

constexpr std::size_t sample_format_of(DType dtype) {
  if (is_complex(dtype)) return SAMPLEFORMAT_COMPLEXIEEEFP;
  if (dtype >= DType::float32) return SAMPLEFORMAT_IEEEFP;
  return dtype >= DType::int8 && dtype <= DType::int64 ? SAMPLEFORMAT_INT : SAMPLEFORMAT_UINT;
}

/// An open TIFF file. libtiff's handlers are global, so this holds a lock, and gathers what they
/// would print.
class TiffFile {
 public:
  TiffFile(const std::filesystem::path& path, const char* mode);
  TiffFile(const TiffFile&) = delete;
  TiffFile& operator=(const TiffFile&) = delete;
  ~TiffFile();

  /// Null if it could not be opened.
  operator TIFF*() const { return handle_; }

  /// The first error; empty if there was none.
  [[nodiscard]] const std::string& error() const { return error_; }

  /// A tag of the current page, or its default.
  template <class T>
  [[nodiscard]] T get(ttag_t tag, T otherwise = {}) const {
    TIFFGetFieldDefaulted(handle_, tag, &otherwise);
    return otherwise;
  }

 private:
  std::scoped_lock<std::mutex> lock_;
  TIFFErrorHandler old_errors_;
  TIFFErrorHandler old_warnings_;
  std::string error_;
  TIFF* handle_ = nullptr;
};

}  // namespace ndcl
