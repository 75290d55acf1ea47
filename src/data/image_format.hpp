#pragma once

#include "ndcl/runtime/argument.hpp"
#include "runtime/runtime.hpp"

namespace ndcl::detail {

/// An array's elements as pixels.
struct Pixels {
  Shape shape;
  std::size_t channels = 1;
  /// Whether each channel is a plane of its own in the array.
  bool is_planar = false;
};

/// Throws UsageError if the array has too many axes or channels.
Pixels pixels_of(const ArraySpec& spec, ImageType type);

struct ImageLayout {
  Pixels pixels;
  cl_image_format format;
  cl_image_desc description;
  /// Four where the array has three, or the device no format with fewer.
  std::size_t channels;
  /// The bits of an opaque alpha.
  cl_uint one;
};

/// How a device holds an array as an image. Throws UsageError if no image of this type can, and
/// DeviceError if this device cannot.
ImageLayout image_layout(const Runtime& runtime, const ArraySpec& spec, ImageType type,
                         ImageValues values);

/// A caller's image, as an array.
struct ImageContents {
  ArraySpec spec;
  /// Without the channels.
  Shape pixels;
  ImageType type;
  /// Whether `image_layout` gives that array this format.
  bool has_own_format;
};

/// Throws UsageError for a format that no type of element has.
ImageContents contents_of(const cl::Image& image);

}  // namespace ndcl::detail
