#pragma once

#include <span>

#include "data/axis_order.hpp"
#include "data/part.hpp"

// Parts of an array whose file holds its elements one after another, with the axes in any order.
// An empty AxisOrder is the array's own.

namespace ndcl {

/// Move the elements from `first` on, counted in the file's order. Threads may call them at once.
using RangeReader = std::function<void(std::size_t first, std::span<std::byte> into)>;
using RangeWriter = std::function<void(std::size_t first, std::span<const std::byte> from)>;

PartReader reading_ranges(const ArraySpec& spec, const AxisOrder& order, RangeReader read);
PartWriter writing_ranges(const ArraySpec& spec, const AxisOrder& order, RangeWriter write);

/// How many ranges of the file a box of the array takes.
std::size_t count_ranges(const Shape& array, const AxisOrder& order, const Shape& box);

}  // namespace ndcl
