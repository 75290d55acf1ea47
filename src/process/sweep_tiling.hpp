#pragma once

#include <optional>

#include "fusion/sweep_code.hpp"
#include "ndcl/runtime/clapp.hpp"

namespace ndcl::detail {

/// How a device shares a sweep among its work groups or its cores.
struct SweepTiling {
  /// The host's side of `tiling_t` in kernels/process/sweep.cl.
  struct Argument {
    std::array<cl_int, fusion::ShiftGraph::rank> length, tile, tiles;
    cl_int stack, width, height;
    cl_int streams = 0;
    std::array<cl_int, fusion::SweepCode::most_limits> limits{};
  };

  Argument argument{};
  std::size_t x_halo = 0;
  /// The positions that an item takes at once.
  std::size_t elements = 1;
  std::size_t rows = 1;
  std::size_t group = 1;
  std::size_t groups = 1;
  /// For each core of a CPU.
  std::size_t scratch_bytes = 0;
  /// The positions that it computes, and that it waits for, as a multiple of the grid's.
  double overhead = 1;
};

/// `sizes` has the bytes of each node's type. Gives nothing if the rings do not fit.
std::optional<SweepTiling> tiling_for(const CLapp& app, const fusion::ShiftGraph& graph,
                                      const fusion::LineBuffers& buffers,
                                      std::span<const std::size_t> sizes, std::size_t group_limit);

}  // namespace ndcl::detail
