#pragma once

#include <optional>

#include "io/location.hpp"

// OpenCLIPER's layout of a MAT file, which docs/formats.md describes.

namespace ndcl {
class MatReader;
}

namespace ndcl::opencliper {

constexpr const char* dims_name = "Dims";
constexpr const char* xdata_name = "XData";
constexpr const char* kdata_name = "KData";
constexpr const char* maps_name = "SensitivityMaps";
constexpr const char* masks_name = "SamplingMasks";
constexpr const char* trajectories_name = "Trajectories";

struct Layout {
  /// XData or KData.
  std::string name;
  std::vector<Axis> axes;
  /// Height, width and perhaps depth.
  Shape space;
  std::size_t coils;
  /// The lengths of the axes of time.
  Shape times;
};

/// Empty unless the file has Dims, and an array that agrees with them.
std::optional<Layout> recognise(const MatReader& file);

/// Throws UsageError if the maps, masks or trajectories do not fit the samples.
KData read_kdata(const MatReader& file, const Layout& layout);

/// The names of the file's maps, masks and trajectories.
std::vector<std::string> companions_in(const MatReader& file);

/// Data with a coil axis is k-space in any case. The companions are written as they are.
void save(const Location& location, const NDArray& array, const std::vector<Axis>& axes,
          bool is_kspace, const std::vector<XData>& companions, const SaveOptions& options);
void save(const Location& location, const KData& data, const SaveOptions& options);

}  // namespace ndcl::opencliper
