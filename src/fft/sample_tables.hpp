#pragma once

#include <array>

#include "ndcl/data/ndarray.hpp"

namespace ndcl::detail {

/// A grid, and how windows and tiles lie on it. Axes beyond the rank have the length 1.
struct GridShape {
  using Lengths = std::array<std::size_t, 3>;

  [[nodiscard]] std::size_t tiles(std::size_t axis) const;

  std::size_t rank;
  std::size_t width;
  Lengths image;
  Lengths cells;
  Lengths tile;
};

/// Where a trajectory's samples lie on a grid; see interpolate.cl and spread.cl in kernels/fft/.
struct SampleTables {
  /// `coordinates` is float64, of rank x samples x trajectories. A piece of a tile has at most
  /// `most_members` samples.
  SampleTables(const NDArray& coordinates, const GridShape& grid, DType real,
               std::size_t most_members);

  [[nodiscard]] std::size_t bytes() const;

  NDArray corners;
  NDArray offsets;
  NDArray order;
  NDArray members;
  /// Each has a column for every trajectory.
  NDArray pieces;
  NDArray joins;
  /// The most that one trajectory needs.
  std::size_t slots = 0;
};

}  // namespace ndcl::detail
