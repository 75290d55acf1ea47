#pragma once

#include <array>
#include <functional>

#include "ndcl/data/ndarray.hpp"

// Moving boxes of elements between an array, wherever it is kept, and a slab of it in memory.

namespace ndcl {

using Corner = std::array<std::size_t, Shape::max_rank>;

/// A box of elements that an array and a slab both have.
struct Part {
  Shape shape;
  /// Where it begins in the array.
  Corner start{};
  Shape slab = shape;
  /// The index of its first element in the slab.
  std::size_t offset = 0;

  bool operator==(const Part&) const = default;
};

/// Threads may call these at once, to write parts that do not overlap.
using PartReader = std::function<void(const Part&, std::byte* slab)>;
using PartWriter = std::function<void(const Part&, const std::byte* slab)>;

/// Elements that are neighbours both in the array and in the slab.
struct Run {
  std::size_t in_array;
  std::size_t in_slab;
  std::size_t length;
};

/// All runs of a part are equally long.
std::size_t run_length(const Shape& array, const Part& part);
void for_each_run(const Shape& array, const Part& part, const std::function<void(Run)>& visit);

/// Each keeps a host view of the array open.
PartReader reading_from(const NDArray& array);
PartWriter writing_to(NDArray& array);

/// A part that is all of its slab, as an array.
NDArray read_part(const PartReader& read, const Part& part, DType dtype);

}  // namespace ndcl
