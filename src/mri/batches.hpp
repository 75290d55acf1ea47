#pragma once

#include "data/part.hpp"
#include "ndcl/mri/batches.hpp"

namespace ndcl::detail {

/// If `samples` is set, the values come from there, and the KData's array only has their shape.
XData reconstruct(const std::vector<CLapp>& apps, const Process& method, const KData& kspace,
                  const PartReader& samples, const Sharing& sharing, const Monitor& monitor);

/// Some of the slices of an array that lies on the k-space's axes, or all of it if it has one.
Part slices_of(const Shape& shape, const std::vector<Axis>& axes, std::size_t first,
               std::size_t count);

}  // namespace ndcl::detail
