#pragma once

#include <string>
#include <string_view>

#include "ndcl/core/dtype.hpp"

namespace ndcl::detail {

/// The type that a kernel takes one of its images for, by how it reads or writes that, itself or
/// through functions and macros. It is float32 if nothing tells.
DType image_type(std::string_view source, const std::string& kernel, const std::string& parameter);

}  // namespace ndcl::detail
