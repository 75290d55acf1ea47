#pragma once

#include "ndcl/runtime/argument.hpp"
#include "runtime/runtime.hpp"

namespace ndcl::detail {

struct ImageLayout {
  cl_image_format format;
  cl_image_desc description;
};

/// How a device holds an array as an image. Throws UsageError if no image of this type can, and
/// DeviceError if this device cannot.
ImageLayout image_layout(const Runtime& runtime, const ArraySpec& spec, ImageType type);

}  // namespace ndcl::detail
