#pragma once

#include <string>
#include <vector>

#include "command.hpp"
#include "ndcl/data/xdata.hpp"

namespace ndcl::cli {

enum class Part { magnitude, phase, real, imag };
std::span<const std::string_view> names_of(Part);

/// Whether `ndcl show` is to write one.
bool is_movie(const Arguments& arguments);

/// The values that `ndcl show` takes from an array, as its options --plane, --at, --montage,
/// --movie, --part and --log say.
struct Slices {
  /// Throws UsageError for an axis or a position that the array lacks.
  Slices(const XData& data, const Arguments& arguments);
  /// The same places in an array of labels, which has these strides along the data's axes.
  Slices(const XData& data, const Arguments& arguments, const NDArray& array,
         const std::vector<std::size_t>& strides);

  /// Rows from the top, columns, slices and the frames of a movie.
  Shape shape;
  std::vector<double> values;
  /// An element's height over its width.
  double aspect = 1;
  /// For each slice of a montage, such as "z=3".
  std::vector<std::string> labels;
  /// Where on the other axes they lie, and whether they are logarithms.
  std::vector<std::string> captions;
  Part part;
};

}  // namespace ndcl::cli
