#pragma once

#include <string>

#include "ndcl/data/geometry.hpp"

namespace ndcl::detail {

/// Where an operand's grid may start.
enum class GridOrigin { same, any };

/// The steps, as text, that bring an operand's elements to where the data has the same places in
/// the world. None if they are there, or if either has no orientation. Throws UsageError if
/// flipping and permuting cannot do that.
std::string steps_onto_grid(const ArrayInfo& operand, const ArrayInfo& data, GridOrigin origin);

}  // namespace ndcl::detail
