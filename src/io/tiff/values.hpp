#pragma once

#include "io/ranges.hpp"
#include "io/tiff/series.hpp"

namespace ndcl {

/// What the samples of a series stand for: themselves, calibrated values, or a palette's colours.
struct SeriesValues {
  explicit SeriesValues(const Series& series);

  DType dtype;
  /// Whether each sample gives three elements: red, green and blue.
  bool is_coloured = false;
  TiffFields display;
  RangeReader read;
};

}  // namespace ndcl
