#pragma once

#include "ndcl/mri/coils.hpp"

namespace ndcl::detail {

/// Undoes `whiten_coils` in maps whose axes have names.
XData before_whitening(const CLapp& app, const XData& maps, const XData& noise);

}  // namespace ndcl::detail
