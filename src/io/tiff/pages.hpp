#pragma once

#include <array>
#include <bit>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "data/header_fields.hpp"
#include "io/tiff/libtiff.hpp"
#include "ndcl/core/shape.hpp"

namespace ndcl {

/// What the pages of a series share.
struct PageKind {
  std::size_t height = 0;
  std::size_t width = 0;
  std::size_t samples = 0;
  std::size_t bits = 0;
  std::size_t sample_format = 0;
  /// Whether each sample has a plane of its own.
  bool is_planar = false;

  static PageKind of(const TiffFile& tiff);
  bool operator==(const PageKind&) const = default;

  [[nodiscard]] std::optional<DType> dtype() const;
  [[nodiscard]] bool is_half() const { return sample_format == SAMPLEFORMAT_IEEEFP && bits == 16; }
  [[nodiscard]] std::size_t count() const { return Shape{height, width, samples}.count(); }
};

/// The strips or tiles of a page. Each has all samples, or one if the page is planar.
struct PieceSize {
  std::size_t height = 0;
  std::size_t width = 0;

  static PieceSize of(const TiffFile& tiff);
};

struct Page {
  PageKind kind;
  /// Where it is described.
  std::uint64_t directory = 0;
  /// Where its values lie, if they do so plainly in one piece; else 0.
  std::uint64_t block = 0;
  /// The rows that are unpacked together.
  std::size_t band_height = 0;
  /// More than 1 if the page itself says that further planes follow its own.
  std::size_t depth = 1;
  /// A thumbnail, or a level of a pyramid.
  bool is_reduced = false;
  bool is_min_white = false;
  /// Null unless its values are indices into one.
  Palette palette{};
  /// Pixels per unit along y and x; NaN where the tag is damaged.
  std::array<double, 2> density{};
  /// That unit in micrometres; 0 if there is none.
  double density_unit = 0;
  /// Only that of the first page, and those that start a series of tifffile's.
  std::string description;
};

/// A file whose pages have all been found, and lie within it.
struct PageFile {
  /// Throws FileError.
  explicit PageFile(const std::filesystem::path& file);

  std::filesystem::path path;
  std::size_t size = 0;
  std::endian order = std::endian::native;
  std::vector<Page> pages;
};

/// Throws FileError with libtiff's own complaint, or else this cause.
[[noreturn]] void refuse_damaged_tiff(const std::filesystem::path& path, const TiffFile& tiff,
                                      std::string_view cause);

}  // namespace ndcl
