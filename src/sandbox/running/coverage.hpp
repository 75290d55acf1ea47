#pragma once

#include <functional>

#include "sandbox/binding/binding.hpp"

namespace ndcl::detail {

/// Whether a call could be that of a kernel for one picture or volume, on a stack of them.
bool may_miss_slices(const BoundCall& bound, const UserKernel& kernel);

/// Throws UsageError if the launch that made `output` of zeros has written only its first slice.
/// A kernel may have written zeros, so if they are all there is, `launch` is called once more.
void check_all_slices_written(const std::string& name, NDArray& output,
                              const std::function<void(NDArray&)>& launch);

}  // namespace ndcl::detail
