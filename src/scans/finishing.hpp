#pragma once

#include "io/scan_details.hpp"
#include "ndcl/data/xdata.hpp"

namespace ndcl::detail {

/// With z right after y, since preparing the k-space may have put the frames between them.
XData with_space_together(const CLapp& app, XData image);

/// With the spacing and the orientation that the file states, and without its oversampling.
XData as_scanned(const CLapp& app, XData image, const ScanDetails& details);

}  // namespace ndcl::detail
