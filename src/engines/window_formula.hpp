#pragma once

#include "ndcl/engines/stencil.hpp"

namespace ndcl {

/// Code that names a few neighbours by numbers, as `at(1, 0)`, becomes a formula of shifted views.
/// The rounds of a loop can then share a sweep. False, and nothing is added, for any other code.
/// The code has been checked.
bool add_as_formula(PlanBuilder& builder, const WindowFunction& function, const Windows& windows);

}  // namespace ndcl
