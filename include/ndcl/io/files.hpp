#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ndcl/data/xdata.hpp"

// A location is PATH or PATH:NAME. The extension chooses the format. To read, NAME may reach into
// structs and cells as in MATLAB: "scan.mat:s.series(2).image". None of this opens a device.

namespace ndcl {

struct VariableInfo {
  /// As `load` takes it after the colon.
  std::string name;
  Shape shape;
  /// Set if `load` can read it.
  std::optional<DType> dtype;
  /// "numeric", or what it is instead: "struct", "cell", "text", "object" and so on.
  std::string kind;
};

struct FileInfo {
  /// Such as "MAT v7.3".
  std::string format;
  /// Each container is followed by what it holds.
  std::vector<VariableInfo> variables;
};

/// Lists a file's contents without reading their values. Throws FileError.
FileInfo inspect(const std::string& path);

/// Reads one array. Without a name, that is the file's one array that is not a scalar or a vector,
/// or else its only numeric variable. Throws FileError, listing the choices if there are several.
XData load(const std::string& location);

/// `automatic` is v5 below 2 GiB and v7.3 from there, or what the file is when adding to one.
enum class MatVersion { automatic, v5, v7_3 };
std::span<const std::string_view> names_of(MatVersion);

struct SaveOptions {
  MatVersion mat_version = MatVersion::automatic;
};

/// PATH replaces the file, and names the variable after the data, or "data". PATH:NAME keeps the
/// file's other variables. On a FileError the old file is as it was.
void save(const std::string& location, const XData& data, const SaveOptions& options = {});
void save(const std::string& location, const NDArray& array, const SaveOptions& options = {});

}  // namespace ndcl
