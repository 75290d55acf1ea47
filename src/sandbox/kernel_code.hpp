// What a kernel does with its images and its grid, itself or through functions and macros.
#pragma once

#include <string>
#include <string_view>

#include "ndcl/core/dtype.hpp"

namespace ndcl::detail {

/// The type that a kernel takes one of its images for, by how it reads or writes that. It is
/// float32 if nothing tells.
DType image_type(std::string_view source, const std::string& kernel, const std::string& parameter);

/// The axes of the grid, up to the last along which a kernel asks for its place.
std::size_t grid_axes(std::string_view source, const std::string& kernel);

}  // namespace ndcl::detail
