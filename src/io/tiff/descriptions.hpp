#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "io/tiff/series.hpp"

namespace ndcl {

// What ImageJ, tifffile and OME keep in a page's description. Each parser gives nothing for a text
// that is not its program's, and throws UsageError for one that makes no sense.

/// An array on its way into a file.
struct Hyperstack {
  enum Slot { rows, columns, channels, slices, frames };

  /// With the axes in that order.
  ArraySpec spec;
  Geometry geometry;
  /// 3 if the channels are the colours of one page, and else 1.
  std::size_t samples;

  [[nodiscard]] std::size_t pages() const {
    return spec.shape.count() / spec.shape.stride(channels) / samples;
  }
};

/// For a file of that many pages, of which this is the first.
std::optional<Layout> parse_imagej(const Page& page, std::size_t pages);
bool fits_imagej(DType dtype);
std::string format_imagej(const Hyperstack& stack);

/// Also nothing if its shape is not made of such pages.
std::optional<Layout> parse_shaped(const Page& page);
std::string format_shaped(const Hyperstack& stack);

bool is_ome(std::string_view description);
/// The images of the set that the file belongs to. Opening each throws FileError if it is
/// incomplete.
std::vector<std::function<Series()>> parse_ome(const std::shared_ptr<const PageFile>& file);
bool fits_ome(DType dtype);
std::string format_ome(const Hyperstack& stack);

}  // namespace ndcl
