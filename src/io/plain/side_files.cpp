#include "io/plain/side_files.hpp"

#include <algorithm>
#include <memory>

#include "data/host_cast.hpp"
#include "io/plain/text_headers.hpp"
#include "ndcl/core/error.hpp"
#include "ndcl/core/path.hpp"

namespace ndcl::opencliper {
namespace {

constexpr const char* maps_suffix = "_SensitivityMaps.cfl";
constexpr const char* rows_suffix = "_SamplingMasks.u32";
constexpr const char* pixels_suffix = "_SamplingMasks.u8";

std::optional<std::filesystem::path> beside(std::filesystem::path values, const char* suffix) {
  values.replace_extension() += path_of(suffix);
  std::error_code absent;
  return exists(values, absent) ? std::optional(values) : std::nullopt;
}

void add_side_files(const std::filesystem::path& values, KData& kspace) {
  const Shape shape = kspace.array().shape();
  kspace.set_unshifted(true);
  if (const auto maps = beside(values, maps_suffix))
    kspace.set_maps(open_raw(*maps, {shape.with(3, 1), DType::complex64}).load());
  const auto rows = beside(values, rows_suffix);
  const auto masks = rows ? rows : beside(values, pixels_suffix);
  if (!masks) return;
  const RawLayout layout{{rows ? 1 : shape[0], shape[1], 1, shape[3]},
                         rows ? DType::uint32 : DType::uint8};
  kspace.set_mask(cast_on_host(open_raw(*masks, layout).load(), DType::boolean));
}

}  // namespace

bool is_own_pair(const std::filesystem::path& values, std::string_view header) {
  if (!is_cfl_header(header))
    return !header.empty() && header.find_first_not_of("0123456789 \r\n") == std::string_view::npos;
  // BART's own maps would have a header.
  return beside(values, rows_suffix) || beside(values, pixels_suffix) ||
         (beside(values, maps_suffix) && !beside(values, "_SensitivityMaps.hdr"));
}

StoredArray open_pair(const std::filesystem::path& values, std::string_view header) {
  const Shape shape = parse_cfl_header(
      is_cfl_header(header) ? std::string(header) : "# Dimensions\n" + std::string(header));
  if (shape.significant_rank() > 4)
    throw UsageError("OpenCLIPER's pair is width x height x coils x frames, and this is " +
                     to_string(shape));
  StoredArray stored =
      open_raw(values, {{shape[0], shape[1], shape[2], shape[3]}, DType::complex64});
  stored.format = "OpenCLIPER CFL";
  stored.geometry.axes = {Axis::x, Axis::y, Axis::coil, Axis::time};
  stored.scan = std::make_shared<ScanDetails>(
      ScanDetails{.complete = [values](KData& kspace, bool /*finds_units*/) {
        add_side_files(values, kspace);
      }});
  return stored;
}

}  // namespace ndcl::opencliper
