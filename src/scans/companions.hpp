#pragma once

#include <string_view>

#include "ndcl/data/kdata.hpp"
#include "ndcl/data/xdata.hpp"

namespace ndcl::detail {

/// A mask or maps on the k-space's axes: by their names, as they are if that fits, or else by their
/// lengths. KData refuses what is left.
NDArray aligned(XData companion, const KData& kspace, bool are_names_trusted,
                std::string_view what);

}  // namespace ndcl::detail
