#include "io/tiff/libtiff.hpp"

#include <array>
#include <cstdio>
#include <string_view>

namespace ndcl {
namespace {

std::mutex tiff_mutex;
thread_local std::string* first_tiff_error = nullptr;

void note_error(const char* /*module*/, const char* format, va_list arguments) {
  if (first_tiff_error == nullptr || !first_tiff_error->empty()) return;
  std::array<char, 200> text{};
  std::vsnprintf(text.data(), text.size(), format, arguments);
  *first_tiff_error = text.data();
}

/// libtiff only warns of a tag that the file's end has cut off.
void note_warning(const char* module, const char* format, va_list arguments) {
  if (std::string_view(format).starts_with("IO error")) note_error(module, format, arguments);
}

}  // namespace

TiffFile::TiffFile(const std::filesystem::path& path, const char* mode)
    : lock_(tiff_mutex),
      old_errors_(TIFFSetErrorHandler(note_error)),
      old_warnings_(TIFFSetWarningHandler(note_warning)) {
  first_tiff_error = &error_;
  handle_ = TIFFOpen(path.c_str(), mode);
}

TiffFile::~TiffFile() {
  if (handle_ != nullptr) TIFFClose(handle_);
  first_tiff_error = nullptr;
  TIFFSetErrorHandler(old_errors_);
  TIFFSetWarningHandler(old_warnings_);
}

}  // namespace ndcl
