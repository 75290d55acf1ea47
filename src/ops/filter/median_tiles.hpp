#pragma once

#include "engines/stencil.hpp"

// Medians of large windows, which share their work over a tile. Each gives false, and adds nothing,
// if it does not suit the window, the type or the device.

namespace ndcl {

bool add_median_by_histogram(PlanBuilder& builder, const StencilKernel& median);
bool add_median_by_ranks(PlanBuilder& builder, const StencilKernel& median);

}  // namespace ndcl
