#include "io/tiff/libtiff.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>
#include <memory>
#include <span>
#include <string_view>
#include <utility>

#include "ndcl/core/error.hpp"
#include "ndcl/core/path.hpp"

namespace ndcl {
namespace {

std::string message_of(const char* format, va_list arguments) {
  std::array<char, 200> text{};
  std::vsnprintf(text.data(), text.size(), format, arguments);
  return text.data();
}

int note_error(TIFF* /*tiff*/, void* first, const char* /*module*/, const char* format,
               va_list arguments) {
  if (auto& error = *static_cast<std::string*>(first); error.empty())
    error = message_of(format, arguments);
  return 1;
}

int note_warning(TIFF* /*tiff*/, void* dropped, const char* /*module*/, const char* format,
                 va_list arguments) {
  if (std::string_view(format).find("tag ignored") != std::string_view::npos)
    *static_cast<std::string*>(dropped) += message_of(format, arguments);
  return 1;
}

/// libtiff gives up a page for a flaw in one of these tags, which ndcl does not need. They get a
/// number that means nothing to it.
void hide_needless_tags(TIFF* tiff, std::span<char> entries) {
  constexpr std::array needless{TIFFTAG_MINSAMPLEVALUE, TIFFTAG_MAXSAMPLEVALUE,
                                TIFFTAG_SMINSAMPLEVALUE, TIFFTAG_SMAXSAMPLEVALUE,
                                TIFFTAG_EXTRASAMPLES};
  const std::size_t entry_bytes = TIFFIsBigTIFF(tiff) != 0 ? 20 : 12;
  for (std::size_t at = 0; at + entry_bytes <= entries.size(); at += entry_bytes) {
    std::uint16_t tag = 0;
    std::memcpy(&tag, &entries[at], sizeof tag);
    if (TIFFIsByteSwapped(tiff) != 0) TIFFSwabShort(&tag);
    if (std::ranges::count(needless, tag) > 0) entries[at] = entries[at + 1] = '\xfd';
  }
}

/// A page starts with the number of its entries, and libtiff reads all of those at once.
bool is_at_entries(const TiffAccess& access) {
  if (access.reader == nullptr) return false;
  const std::uint64_t page = TIFFCurrentDirOffset(access.reader);
  return access.position == page + (TIFFIsBigTIFF(access.reader) != 0 ? 8 : 2);
}

tmsize_t read_bytes(thandle_t handle, void* into, tmsize_t count) try {
  TiffAccess& access = *static_cast<TiffAccess*>(handle);
  if (access.position >= access.file.size()) return 0;
  const std::span bytes(static_cast<char*>(into),
                        std::min<std::size_t>(count, access.file.size() - access.position));
  access.file.read(access.position, std::as_writable_bytes(bytes));
  if (is_at_entries(access)) hide_needless_tags(access.reader, bytes);
  access.position += bytes.size();
  return std::ssize(bytes);
} catch (const FileError&) {
  return 0;
}

toff_t size_of_file(thandle_t handle) {
  return static_cast<TiffAccess*>(handle)->file.size();
}

toff_t seek(thandle_t handle, toff_t offset, int whence) {
  std::size_t& position = static_cast<TiffAccess*>(handle)->position;
  return position = offset + (whence == SEEK_CUR   ? position
                              : whence == SEEK_END ? size_of_file(handle)
                                                   : 0);
}

}  // namespace

TiffFile::TiffFile(const std::filesystem::path& path) : access_{InputFile(path)} {
  const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(
      TIFFOpenOptionsAlloc(), TIFFOpenOptionsFree);
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), note_error, &error_);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), note_warning, &dropped_);
  // With "h", the first page is left until its tags can be hidden.
  handle_ = TIFFClientOpenExt(
      text_of(path).c_str(), "rmh", &access_, read_bytes,
      [](thandle_t, void*, tmsize_t) -> tmsize_t { return -1; }, seek, [](thandle_t) { return 0; },
      size_of_file, nullptr, nullptr, options.get());
  if (handle_ == nullptr) return;
  access_.reader = handle_;
  if (TIFFReadDirectory(handle_) == 0) TIFFClose(std::exchange(handle_, nullptr));
}

TiffFile::~TiffFile() {
  if (handle_ != nullptr) TIFFClose(handle_);
}

bool TiffFile::has_dropped(std::string_view tag) const {
  return dropped_.find('"' + std::string(tag) + '"') != std::string::npos;
}

void TiffFile::forget() {
  error_.clear();
  dropped_.clear();
}

}  // namespace ndcl
