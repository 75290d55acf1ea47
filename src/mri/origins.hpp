#pragma once

#include "mri/layout.hpp"

namespace ndcl::detail {

/// Where k-space has its origins, by what the caller says and what the samples show. `layout` is
/// still centred, and `norms` are those over the coils. Throws UsageError if frequency 0 comes
/// first and nothing says so.
Origins origins_of(const CLapp& app, const KData& kspace, const Layout& layout,
                   const NDArray& norms, bool centered);

}  // namespace ndcl::detail
