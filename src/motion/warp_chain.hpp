#pragma once

#include "motion/warp_setting.hpp"

// Warps whose motion must first be worked out: chains, inverses, and fields in the world's units.

namespace ndcl::detail {

/// Whether it is a NIfTI file of vectors, as ITK and ANTs write them. Throws UsageError for one
/// that is known to follow other rules.
bool is_world_field(const Operand& field);

/// In place of `add_sampling`.
void add_chained_warp(PlanBuilder& builder, const WarpOptions& options, const WarpSetting& setting);

}  // namespace ndcl::detail
