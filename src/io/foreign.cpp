#include <fmt/format.h>

#include <array>

#include "core/text.hpp"
#include "io/formats.hpp"
#include "io/input_file.hpp"
#include "io/location.hpp"
#include "ndcl/core/path.hpp"

namespace ndcl {
namespace {

using namespace std::string_view_literals;

struct Foreign {
  std::string_view name;
  std::string_view extension;
  /// Bytes that its files have at an offset.
  std::size_t offset;
  std::string_view mark;
  std::string_view advice;
};

constexpr std::string_view dcm2niix = "convert its folder to NIfTI with dcm2niix";
constexpr std::string_view bfconvert = "convert it to OME-TIFF with bfconvert, of Bio-Formats";
constexpr std::string_view siemens = "convert it with siemens_to_ismrmrd, or with bart twixread";
constexpr auto foreign_formats =
    std::to_array<Foreign>({{"DICOM", ".dcm", 128, "DICM", dcm2niix},
                            {"DICOM", ".ima", 128, "DICM", dcm2niix},
                            {"Zeiss CZI", ".czi", 0, "ZISRAWFILE", bfconvert},
                            {"Zeiss LSM", ".lsm", 0, "", bfconvert},
                            {"Nikon ND2", ".nd2", 0, "\xda\xce\xbe\x0a", bfconvert},
                            {"Leica LIF", ".lif", 0, "", bfconvert},
                            {"Zarr", ".zarr", 0, "",
                             "convert it to OME-TIFF with raw2ometiff if bioformats2raw made it, "
                             "and else save its array as "
                             ".npy with Python's zarr"},
                            {"Siemens twix", ".twix", 8, "Config\0"sv, siemens}});

/// From VD on, a twix file starts with a table of up to 64 scans, the first of them at 10240.
bool has_table_of_scans(const InputFile& file) {
  const auto number = [&](std::size_t offset, std::size_t bytes) {
    return file.number(offset, bytes, std::endian::little);
  };
  return number(0, 4) < 10240 && number(4, 4) - 1 < 64 && number(16, 8) == 10240;
}

bool is_zarr(const std::filesystem::path& folder) {
  std::error_code ignored;
  return std::ranges::any_of(std::array{".zarray", ".zgroup", "zarr.json"}, [&](const char* name) {
    return exists(folder / path_of(name), ignored);
  });
}

}  // namespace

void refuse_foreign(const std::filesystem::path& path) {
  const bool is_file = is_regular_file(path);
  const std::string extension = !is_file && is_zarr(path) ? ".zarr"
                                : is_file && has_table_of_scans(InputFile(path))
                                    ? ".twix"
                                    : to_lower(text_of(path.extension()));
  for (const auto& [name, own_extension, offset, mark, advice] : foreign_formats) {
    if (extension == own_extension ||
        (is_file && !mark.empty() && InputFile(path).text(offset, mark.size()) == mark))
      refuse_read(path, fmt::format("it is {}, which ndcl does not read; {}", name, advice));
  }
}

}  // namespace ndcl
