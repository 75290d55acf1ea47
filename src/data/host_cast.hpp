#pragma once

#include "ndcl/data/ndarray.hpp"

namespace ndcl {

/// What the `cast` step gives, for values on their way to a device that may lack their type.
/// A complex array turns only into a complex one, or into bool.
NDArray cast_on_host(const NDArray& array, DType to);

/// MATLAB stores an array as real once its imaginary parts are all zero.
NDArray as_complex(NDArray array);

}  // namespace ndcl
