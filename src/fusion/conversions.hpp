#pragma once

#include <string>

#include "fusion/hook_code.hpp"

// Hooks that only change the type. PoCL 5 makes no vectors of a hook's loop, so kernels spell these
// commonest ones out.

namespace ndcl::fusion {

/// Whether the term is a C cast of a real array with as many elements.
bool is_cast(const Terms& terms, TermId term);

/// Defines LOAD_CASTS, STORE_CASTS and STORE_NARROWS, each if a hook does no more than that. See
/// kernels/engines/hooked_vector.cl.
std::string conversion_macros(const Terms& terms, const Launch& launch, const HookEnds& ends);

}  // namespace ndcl::fusion
