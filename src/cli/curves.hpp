#pragma once

#include "ndcl/data/xdata.hpp"

namespace ndcl::cli {

/// A grey picture of a table, with a curve for each column, one below the other. Throws UsageError
/// if there are too many.
NDArray draw_curves(const XData& table);

}  // namespace ndcl::cli
