#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "io/formats.hpp"
#include "io/tiff/pages.hpp"

namespace ndcl {

struct PageAt {
  std::shared_ptr<const PageFile> file;
  std::size_t index;

  [[nodiscard]] const Page& page() const { return file->pages.at(index); }
};

/// An axis as a file has it.
struct StoredAxis {
  Axis name;
  std::size_t length;
  /// 0 if it is unknown.
  double spacing = 0;
};

/// What a description says of a series.
struct Layout {
  /// All its elements in the order of the pages and within them, the fastest axis first.
  std::vector<StoredAxis> axes;
  SpaceUnit space_unit = SpaceUnit::unknown;
  TimeUnit time_unit = TimeUnit::unknown;
  std::vector<std::string> channels{};
  /// If set, it gives the value that a stored integer stands for.
  std::function<double(double)> calibration{};
  /// Whether a palette only tells how to show the values, which are measurements.
  bool has_lookup_table = false;

  [[nodiscard]] std::size_t count() const;

  /// Sets the spacing of the axis with that name, in the unit of those set before it. A unit that
  /// is none of the usual spellings leaves the number as it is.
  void measure(Axis name, double spacing, std::string_view unit);
};

/// Those of one page, and then these.
std::vector<StoredAxis> axes_of_pages(const PageKind& kind, const std::vector<StoredAxis>& planes);

/// Pages of one kind that make an array. If they are too few, the values of the rest follow those
/// of the only one.
struct Series {
  Layout layout;
  std::vector<PageAt> pages;
};

/// As y, x [, channel] [, z] [, time] and any others. Throws FileError.
StoredArray open_series(const Series& series, std::string format);

}  // namespace ndcl
