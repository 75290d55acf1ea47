#pragma once

#include <bit>
#include <string>
#include <string_view>

#include "data/axis_order.hpp"
#include "io/nifti/fields.hpp"

// nifti_clib gives the headers' layout, byte swapping and quaternions. Its own reader prints its
// errors, turns NaN into 0 and may open another file than it was given, so it is not used.

namespace ndcl {

struct NiftiHeader {
  /// 0 for Analyze.
  int version = 1;
  bool is_pair = false;
  std::endian order = std::endian::native;
  /// The colours of RGB voxels are its last axis, and vary fastest in the file.
  ArraySpec stored;
  bool is_rgb = false;
  std::size_t offset = 0;
  double slope = 1;
  double intercept = 0;
  Geometry geometry;
};

/// Throws UsageError with the cause.
NiftiHeader parse_nifti_header(const ByteSource& bytes);

/// The roles of a file's seven axes.
std::span<const Axis> nifti_roles();

/// All that precedes the values: NIfTI-1, or NIfTI-2 where a length needs it. `colours` is 3 or 4
/// for RGB voxels, which `order` leaves out, and else 1.
std::string format_nifti_header(const ArraySpec& array, const Geometry& geometry,
                                const AxisOrder& order, std::size_t colours);

}  // namespace ndcl
