#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ndcl/core/parameter_value.hpp"
#include "ndcl/data/kdata.hpp"
#include "ndcl/data/xdata.hpp"

// A location is PATH, or PATH:NAME for a MAT variable, an HDF5 dataset, an array in an .npz file or
// a TIFF series. The extension chooses the format; docs/formats.md lists them. To read, NAME may
// reach into structs and cells as in MATLAB: "scan.mat:s.series(2).image". None of this opens a
// device.

#pragma GCC visibility push(default)
namespace ndcl {

struct VariableInfo {
  /// As `load` takes it after the colon. Empty in a format that holds one array.
  std::string name;
  Shape shape;
  /// Set if `load` can read it.
  std::optional<DType> dtype;
  /// "numeric", "sparse", or what it is instead: "struct", "cell", "text", "object" and so on.
  std::string kind;
  Geometry geometry{};
};

struct FileInfo {
  /// Such as "MAT v7.3".
  std::string format;
  /// Each container is followed by what it holds.
  std::vector<VariableInfo> variables;
};

/// What a file without a header holds: little-endian elements, with axis 0 varying fastest, from
/// `offset` bytes to its end.
struct RawLayout {
  Shape shape;
  DType dtype;
  std::size_t offset = 0;
  /// Whether the file has float16, which `dtype` must then give as float32.
  bool is_half = false;
};

struct LoadOptions {
  /// Needed for .raw, .bin and .dat, and makes any extension raw that ndcl does not know.
  std::optional<RawLayout> raw{};
  /// These replace what the file says. Either may leave out the axes of length 1. A spacing without
  /// a unit is in mm, or in s along time; a shorter list leaves the later axes as they are.
  std::vector<Axis> axes{};
  std::vector<Length> spacing{};
};

/// A geometry with the axes and the spacing of the options, as `load` applies them. Throws
/// UsageError if they do not fit the shape.
Geometry relabelled(Geometry geometry, const Shape& shape, const LoadOptions& options);

/// Lists a file's contents without reading their values, or with PATH:NAME one variable and what
/// it holds. Throws FileError.
FileInfo inspect(const std::string& location, const LoadOptions& options = {});

/// Reads one array. Without a name, that is the file's one array that is not a scalar or a vector,
/// or else its only numeric variable. Throws FileError, listing the choices if there are several.
XData load(const std::string& location, const LoadOptions& options = {});

/// Reads k-space, with the mask, maps and trajectory if the file has OpenCLIPER's layout. `axes`
/// replaces the file's own names, and may leave out axes of length 1; two axes without names are x
/// and y. Throws FileError, or UsageError if the axes are unknown or do not fit.
KData load_kdata(const std::string& location, const std::vector<Axis>& axes = {},
                 const LoadOptions& options = {});

/// `automatic` is v5 below 2 GiB and v7.3 from there, or what the file is when adding to one.
enum class MatVersion { automatic, v5, v7_3 };
std::span<const std::string_view> names_of(MatVersion);

/// `plain` is the array alone. `opencliper` is the variable XData or KData with its Dims.
enum class MatLayout { plain, opencliper };
std::span<const std::string_view> names_of(MatLayout);

struct SaveOptions {
  MatVersion mat_version = MatVersion::automatic;
  MatLayout mat_layout = MatLayout::plain;
  /// For MAT, TIFF and HDF5.
  bool compress = false;
  /// Whether a MAT or HDF5 file that is given without a name is replaced, with all that it holds.
  bool force = false;
};

/// A MAT or HDF5 file keeps its other variables, and any other file is replaced. Without a NAME the
/// variable is named after the data, or "data". Throws FileError, and leaves the old file as it
/// was, if writing fails or the format cannot hold the type or the shape.
void save(const std::string& location, const XData& data, const SaveOptions& options = {});
void save(const std::string& location, const NDArray& array, const SaveOptions& options = {});

/// A mask, maps or a trajectory need `MatLayout::opencliper`.
void save(const std::string& location, const KData& data, const SaveOptions& options = {});

struct NamedArray {
  std::string name;
  const NDArray& array;
};

/// Saves several variables into a MAT file: `save("a.mat", {{"x", x}, {"y", y}})`.
void save(const std::string& path, const std::vector<NamedArray>& variables,
          const SaveOptions& options = {});

/// For a process that a signal is about to end: removes the temporary files of outputs that are not
/// finished. No file can be saved afterwards.
void abandon_unfinished_files();

}  // namespace ndcl
#pragma GCC visibility pop
