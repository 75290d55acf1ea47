// What a kernel does with its arrays and its grid, itself or through other pointers and functions.
#pragma once

#include "ndcl/core/dtype.hpp"
#include "sandbox/code/declarations.hpp"

namespace ndcl::detail {

struct ArrayUsage {
  /// Both hold wherever the code is not understood.
  bool reads = false;
  bool writes = false;
  /// Whether a cast takes it for values that are wider than a byte.
  bool is_recast = false;
  /// For an image: float32, int32 or uint32, by the functions that read or write it.
  DType channel = DType::float32;
};

ArrayUsage usage_of(const Declarations& code, const std::string& kernel, const std::string& array);

/// The axes of the grid, up to the last along which a kernel asks for its place.
std::size_t grid_axes(const Declarations& code, const std::string& kernel);

}  // namespace ndcl::detail
