#pragma once

#include <span>

#include "ndcl/core/parameters.hpp"
#include "process/resolver.hpp"

namespace ndcl::detail {

/// Gives a step the axes that the array's names imply where it lists none, and has the array put in
/// the step's arrangement. Its roles and its window have been looked up. Says whether a parameter
/// has changed.
bool fit_axes(std::span<const Parameter> parameters, Arrangement arrangement, Resolver& resolver);

}  // namespace ndcl::detail
