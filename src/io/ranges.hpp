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

/// Shares long ranges among threads.
RangeReader in_threads(RangeReader read, std::size_t element_bytes);

PartReader reading_ranges(const ArraySpec& spec, const AxisOrder& order, RangeReader read);
PartWriter writing_ranges(const ArraySpec& spec, const AxisOrder& order, RangeWriter write);

/// Boxes of that shape, which are cut at the array's end. The first axis of `order` varies fastest.
void for_each_box(const Shape& array, const AxisOrder& order, const Shape& box,
                  const std::function<void(const Part&)>& visit);

/// No piece ends within so many of the first axes of an order. It has them so many times over,
/// unless that takes much memory.
struct WholeAxes {
  std::size_t axes = 0;
  std::size_t times = 1;
};
using PartTaker = std::function<void(const Part&, std::span<const std::byte>)>;

/// Gives all elements to `take` in the file's order, a few megabytes at a time.
void read_in_order(const ArraySpec& spec, const AxisOrder& order, const PartReader& read,
                   const PartTaker& take, WholeAxes whole = {});

/// The axes longer than 1 in the file's order, or none if that is the array's order.
AxisOrder moved_axes(const Shape& shape, const AxisOrder& order);

}  // namespace ndcl
