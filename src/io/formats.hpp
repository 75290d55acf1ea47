#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>

#include "io/blank.hpp"
#include "ndcl/io/files.hpp"

// The formats that hold one array. Each has a file of its own; MAT has several.

namespace ndcl {

/// An array whose header has been read, and found to promise no more than the file can hold.
struct StoredArray {
  std::string format;
  ArraySpec spec;
  Geometry geometry;
  /// One of these two is set: the first if the format can only be read whole, and only once.
  std::function<void(std::span<std::byte>)> read{};
  PartReader read_part{};
  AxisOrder order{};
  /// Of a MAT variable.
  std::string name{};

  /// Allocates and reads.
  [[nodiscard]] NDArray load() const;
  [[nodiscard]] XData load_with_geometry() const { return {load(), geometry, name}; }
};

/// A file may have any byte but 0 for true, and an array only 1.
void tidy_flags(DType dtype, std::span<std::byte> bytes);

/// What to save, and where.
struct SaveRequest {
  const std::filesystem::path& path;
  const NDArray& array;
  const Geometry& geometry;
  bool compress;

  /// "PNG holds ..., and this is 4x4 float32; `advice`".
  [[noreturn]] void refuse(std::string_view what_it_holds, std::string_view advice) const;
};

StoredArray open_cfl(const std::filesystem::path& path);
StoredArray open_ismrmrd(const std::filesystem::path& path);
StoredArray open_nifti(const std::filesystem::path& path);
StoredArray open_npy(const std::filesystem::path& path);
StoredArray open_png(const std::filesystem::path& path);
StoredArray open_raw(const std::filesystem::path& path, const RawLayout& layout);
StoredArray open_table(const std::filesystem::path& path);
StoredArray open_tiff(const std::filesystem::path& path);

/// These take only the array's shape and type.
Blank begin_cfl(const SaveRequest& request);
Blank begin_nifti(const SaveRequest& request);
Blank begin_npy(const SaveRequest& request);
Blank begin_raw(const SaveRequest& request);

/// The values and the header of the pair that either of them names.
std::vector<std::filesystem::path> cfl_pair(const std::filesystem::path& path);
/// Throws FileError if the header's name is taken by a file of another format.
void check_cfl_writable(const std::filesystem::path& path);

void save_gzipped_nifti(const SaveRequest& request);
void save_ismrmrd(const SaveRequest& request);
void save_png(const SaveRequest& request);
void save_table(const SaveRequest& request);
void save_tiff(const SaveRequest& request);

struct Format {
  /// In lower case, with its dot.
  std::string_view extension;
  std::string_view name;
  /// Null for MAT and for raw, which need more than a path.
  StoredArray (*open)(const std::filesystem::path&);
  /// The first is set if the values can be written in parts, and else the second. MAT has neither.
  Blank (*begin)(const SaveRequest&);
  void (*save)(const SaveRequest&);
  enum class Compression { never, on_request, always } compression;

  [[nodiscard]] bool is_mat() const { return begin == nullptr && save == nullptr; }
};

/// Null if the extension is none that ndcl knows.
const Format* format_of(const std::filesystem::path& path);

/// Whether the file can only be read as raw.
bool is_headerless(const std::filesystem::path& path);

/// Why a path without a format is refused.
std::string unknown_format();

}  // namespace ndcl
