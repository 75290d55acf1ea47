#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>

#include "io/blank.hpp"
#include "io/memory_order.hpp"
#include "io/scan_details.hpp"
#include "ndcl/io/files.hpp"
#include "ndcl/io/location.hpp"

// The formats other than MAT. Each has a file or a folder of its own.

namespace ndcl {

/// An array whose header has been read, and found to promise no more than the file can hold.
struct StoredArray {
  std::string format;
  ArraySpec spec;
  Geometry geometry;
  /// One of these two is set: the first if the format can only be read whole, and only once. That
  /// one gives the axes in `order`, which is the file's.
  std::function<void(std::span<std::byte>)> read{};
  PartReader read_part{};
  AxisOrder order{};
  /// Of a MAT variable.
  std::string name{};
  /// Null unless it is raw MRI data.
  std::shared_ptr<const ScanDetails> scan{};
  /// Where else its values lie, as in a set of files or behind a link.
  std::vector<Location> sources{};
  /// If set, it reads parts of the array with its axes in `order`, which spares moving them.
  PartReader read_unmoved{};

  /// Sets the ways to read a file that has the elements one after another, in that order.
  void read_from(AxisOrder in_file, const RangeReader& ranges);

  /// That in which it is read fastest.
  [[nodiscard]] MemoryOrder best_order() const;
  /// Its values in that order. The geometry stays the array's.
  [[nodiscard]] StoredArray in_best_order() const;

  /// Allocates and reads.
  [[nodiscard]] NDArray load() const;
  [[nodiscard]] XData load_with_geometry() const { return {load(), geometry, name}; }
  /// See `ScanDetails::complete`.
  [[nodiscard]] KData load_kdata(std::vector<Axis> axes, bool finds_units = true) const;
};

/// The arrays of a file whose format can hold several.
struct Contents {
  FileInfo info;
  /// Takes a name from `info`, or another that the format gives a meaning.
  std::function<StoredArray(const std::string&)> open;
  /// Whether other files hold parts of them.
  bool spans_files = false;

  /// For a file that turns out to hold one array without a name.
  static Contents only(const std::filesystem::path& path, StoredArray array);
};

/// Borrowed memory may have any byte but 0 for true, and a file only 1. It is copied only then.
NDArray with_tidy_flags(const NDArray& array);

/// What to save, and where.
struct SaveRequest {
  const std::filesystem::path& path;
  const NDArray& array;
  const Geometry& geometry;
  bool compress;
  /// Of a dataset.
  std::string name{};
  Replacing replacing = Replacing::file;
  /// That of the values which are to come, if `array` has none.
  MemoryOrder memory{};

  /// As the function does, for the bytes alone, with a reader of such values.
  void read_in_order(const AxisOrder& order, const PartReader& values, const Sink& take,
                     WholeAxes whole = {}) const;

  /// "PNG holds ..., and this is 4x4 float32; `advice`".
  [[noreturn]] void refuse(std::string_view what_it_holds, std::string_view advice) const;
};

StoredArray open_bmp(const std::filesystem::path& path);
StoredArray open_cfl(const std::filesystem::path& path);
StoredArray open_ismrmrd(const std::filesystem::path& path, const std::string& group,
                         std::size_t encoding);
StoredArray open_jpeg(const std::filesystem::path& path);
StoredArray open_mrc(const std::filesystem::path& path);
StoredArray open_nifti(const std::filesystem::path& path);
StoredArray open_nifti_pair(const std::filesystem::path& path);
StoredArray open_npy(const std::filesystem::path& path);
StoredArray open_png(const std::filesystem::path& path);
StoredArray open_raw(const std::filesystem::path& path, const RawLayout& layout);
StoredArray open_table(const std::filesystem::path& path);

Contents list_hdf5(const std::filesystem::path& path);
Contents list_npz(const std::filesystem::path& path);
Contents list_planes(const std::filesystem::path& folder);
Contents list_tiff(const std::filesystem::path& path);

/// These take only the array's shape and type.
Blank begin_cfl(const SaveRequest& request);
Blank begin_hdf5(const SaveRequest& request);
Blank begin_mrc(const SaveRequest& request);
Blank begin_nifti(const SaveRequest& request);
Blank begin_npy(const SaveRequest& request);
Blank begin_raw(const SaveRequest& request);
Blank begin_tiff(const SaveRequest& request);

/// So do these, which ask for the values a part at a time and compress them.
void pack_hdf5(const SaveRequest& request, const PartReader& values);
void pack_mrc(const SaveRequest& request, const PartReader& values);
void pack_nifti(const SaveRequest& request, const PartReader& values);
void pack_png(const SaveRequest& request, const PartReader& values);
void pack_tiff(const SaveRequest& request, const PartReader& values);

/// Throws FileError if the file's other datasets could not be kept.
void check_hdf5_keepable(const SaveRequest& request);

/// The values and the header of the pair that either of them names.
std::vector<std::filesystem::path> cfl_pair(const std::filesystem::path& path);
/// Throws FileError if the header's name is taken by a file of another format.
void check_cfl_writable(const std::filesystem::path& path);

void save_gif(const SaveRequest& request);
void save_table(const SaveRequest& request);

struct Format {
  /// In lower case, with its dot.
  std::string_view extension;
  std::string_view name;
  /// Null for MAT and for raw, which need more than a path.
  Contents (*list)(const std::filesystem::path&) = nullptr;
  /// Uncompressed, and with the values in any order.
  Blank (*begin)(const SaveRequest&) = nullptr;
  void (*pack)(const SaveRequest&, const PartReader&) = nullptr;
  /// For a format that has neither of those. MAT has none of the three.
  void (*save)(const SaveRequest&) = nullptr;

  [[nodiscard]] bool is_mat() const { return name == "MAT"; }
  [[nodiscard]] bool is_hdf5() const { return list == list_hdf5; }
  [[nodiscard]] bool packs(bool compress) const {
    return pack != nullptr && (compress || begin == nullptr);
  }
};

/// Null if the extension is none that ndcl knows.
const Format* format_of(const std::filesystem::path& path);

/// Whether the file can only be read as raw.
bool is_headerless(const std::filesystem::path& path);

/// The same, or that its extension is also used for raw files and the layout fills it exactly.
bool is_raw(const std::filesystem::path& path, const LoadOptions& options);

/// Why a path without a format is refused.
std::string unknown_format();

/// Throws FileError, naming a converter, for a format that is known to be none of ndcl's.
void refuse_foreign(const std::filesystem::path& path);

}  // namespace ndcl
