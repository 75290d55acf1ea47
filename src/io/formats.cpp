#include "io/formats.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/atomic_file.hpp"
#include "core/text.hpp"

namespace ndcl {
namespace {

using enum Format::Compression;

constexpr std::array<Format, 15> formats{
    {{".mat", "MAT", nullptr, nullptr, nullptr, on_request},
     {".nii", "NIfTI", open_nifti, begin_nifti, nullptr, never},
     {".nii.gz", "NIfTI", open_nifti, nullptr, save_gzipped_nifti, always},
     {".npy", "NumPy", open_npy, begin_npy, nullptr, never},
     {".cfl", "CFL", open_cfl, begin_cfl, nullptr, never},
     {".hdr", "CFL", open_cfl, begin_cfl, nullptr, never},
     {".h5", "ISMRMRD", open_ismrmrd, nullptr, save_ismrmrd, never},
     {".png", "PNG", open_png, nullptr, save_png, always},
     {".tif", "TIFF", open_tiff, nullptr, save_tiff, on_request},
     {".tiff", "TIFF", open_tiff, nullptr, save_tiff, on_request},
     {".csv", "CSV", open_table, nullptr, save_table, never},
     {".tsv", "TSV", open_table, nullptr, save_table, never},
     {".raw", "raw", nullptr, begin_raw, nullptr, never},
     {".bin", "raw", nullptr, begin_raw, nullptr, never},
     {".dat", "raw", nullptr, begin_raw, nullptr, never}}};

}  // namespace

NDArray StoredArray::load() const {
  NDArray array(spec);
  if (array.count() == 0) return array;
  const auto bytes = array.overwrite<std::byte>();
  read ? read({bytes.data(), bytes.size()}) : read_part({spec.shape}, bytes.data());
  tidy_flags(spec.dtype, {bytes.data(), bytes.size()});
  return array;
}

void tidy_flags(DType dtype, std::span<std::byte> bytes) {
  if (dtype != DType::boolean) return;
  for (std::byte& flag : bytes) flag = std::min(flag, std::byte{1});
}

void SaveRequest::refuse(std::string_view what_it_holds, std::string_view advice) const {
  refuse_write(
      path, fmt::format("{}, and this is {}; {}", what_it_holds, to_string(array.spec()), advice));
}

const Format* format_of(const std::filesystem::path& path) {
  const std::string name = to_lower(path.filename().string());
  const auto* const found = std::ranges::find_if(
      formats, [&](const Format& format) { return name.ends_with(format.extension); });
  return found == formats.end() ? nullptr : found;
}

bool is_headerless(const std::filesystem::path& path) {
  const Format* const format = format_of(path);
  return format == nullptr || format->begin == begin_raw;
}

std::string unknown_format() {
  std::string text = "the extension chooses the format, and ndcl knows";
  for (const Format& format : formats) text += fmt::format(" {}", format.extension);
  return text;
}

}  // namespace ndcl
