#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "engines/stencil_layout.hpp"

// The host's side of kernels/engines/stencil_tile.cl.

namespace ndcl {

/// The local memory that a GPU's tile may take.
std::size_t tile_room(const CLapp& app);

/// An array in tiles, each of which a work group stages in local memory with its borders.
class StencilTiles {
 public:
  /// Tiles have whole multiples of `elements` by `rows` places, and at first the least.
  StencilTiles(const CLapp& app, const StencilLayout& layout, DType dtype, std::size_t elements,
               std::size_t rows);

  /// The time for one tile in any unit, or nothing if it cannot be that large.
  using Cost = std::function<std::optional<double>(const StencilTiles&)>;
  /// The tiles that take the least time for the array, if any can be.
  [[nodiscard]] std::optional<StencilTiles> cheapest(const Cost& cost) const;

  [[nodiscard]] const std::vector<WalkAxis>& axes() const { return axes_; }
  [[nodiscard]] std::size_t count() const;
  [[nodiscard]] std::size_t width() const { return axes_[0].tile; }
  /// Sets of rows in a tile.
  [[nodiscard]] std::size_t strips() const;

  /// What is staged.
  [[nodiscard]] std::size_t span(std::size_t axis) const {
    return axes_[axis].tile + axes_[axis].size - 1;
  }
  [[nodiscard]] std::size_t staged_rows() const;
  [[nodiscard]] std::size_t pitch() const;
  [[nodiscard]] std::vector<std::size_t> strides() const;

  /// The two pieces of local memory that `stage_tile` takes.
  [[nodiscard]] std::size_t value_bytes() const {
    return staged_rows() * pitch() * size_of(dtype_);
  }
  [[nodiscard]] std::size_t table_bytes() const;

  struct Argument {
    cl_int rank, pitch, lead, rows;
  };
  [[nodiscard]] Argument argument() const;
  [[nodiscard]] Defines defines() const;

 private:
  [[nodiscard]] std::size_t lead() const;
  [[nodiscard]] std::size_t unit(std::size_t axis) const;
  bool grow(std::size_t axis);

  bool is_cpu_;
  std::size_t cores_;
  std::vector<WalkAxis> axes_;
  DType dtype_;
  std::size_t elements_;
  std::size_t rows_;
  /// Rows start at multiples of it.
  std::size_t pack_;
};

}  // namespace ndcl
