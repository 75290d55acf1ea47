#pragma once

#include "ndcl/array/fourier.hpp"

namespace ndcl::detail {

/// The start of `ifftn`, or if `is_real` of `irfftn`, without their division. The values that lie
/// beyond the shape `kept` are neither written, nor transformed along further axes.
Array cropped_inverse(Array x, const Axes& axes, const std::vector<std::size_t>& lengths,
                      bool is_real, const Shape& kept);

}  // namespace ndcl::detail
