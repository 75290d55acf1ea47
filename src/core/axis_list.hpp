#pragma once

#include <span>
#include <vector>

#include "ndcl/core/shape.hpp"

namespace ndcl {

/// The numbers in a step's `axes`, in their order. Throws UsageError for one that is listed twice,
/// and for a role that no geometry has turned into a number.
std::vector<std::size_t> listed_axes(std::span<const int> listed);

/// The listed axes in rising order, or all if none is listed, without those of length 1.
std::vector<std::size_t> chosen_axes(std::span<const int> listed, const Shape& shape);
bool is_chosen(std::span<const int> listed, const Shape& shape, std::size_t axis);

}  // namespace ndcl
