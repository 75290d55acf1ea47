#pragma once

#include "ndcl/runtime/clapp.hpp"

// A display's watchdog ends a GPU's launch after as little as 2 s. Planners count the operations of
// a kernel that can run long, and these functions split it into launches of about 50 ms.

namespace ndcl {

/// What a multiplication counts as. Most GPUs that drive a display have few units for doubles.
inline double operations_of(DType dtype) {
  return (is_complex(dtype) ? 4 : 1) * (real_of(dtype) == DType::float64 ? 16 : 1);
}

/// The grid in parts, if its work asks for that. The kernel uses no `get_global_size`, and
/// kernels/core/parts.cl in place of `get_group_id`.
Grid in_short_launches(const CLapp& app, Grid grid, double operations);

/// For work groups that stay and take pieces in turn: how many of `count` one launch may take, and
/// the grid that is launched some number of times.
std::size_t pieces_in_a_launch(const CLapp& app, std::size_t count, double operations);
Grid repeated(Grid grid, std::size_t launches);

}  // namespace ndcl
