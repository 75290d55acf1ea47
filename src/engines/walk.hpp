#pragma once

#include <optional>
#include <vector>

#include "ndcl/engines/window.hpp"
#include "process/hooked_kernel.hpp"

// The host's side of kernels/engines/walk.cl.

namespace ndcl {

/// An axis of an output, whose position i reads position start + step * i of an axis of the input.
struct WalkAxis {
  std::size_t length = 1;
  std::size_t source_length = 1;
  std::size_t source_stride = 0;
  std::int64_t start = 0;
  std::int64_t step = 1;
  Border border = Border::nearest;
  /// For a filter, the window that starts there.
  std::size_t before = 0;
  std::size_t size = 1;
};

/// All `Shape::max_rank` axes of a plain copy.
std::vector<WalkAxis> copying_axes(const Shape& shape);

/// The shape that a walk gives, with at least `rank` axes.
Shape walked_shape(const std::vector<WalkAxis>& axes, std::size_t rank);

/// How work items share an output.
class Walk {
 public:
  /// Items take several rows along `row_axis`. By default that is the axis along which the input is
  /// contiguous, so that a transposition reads whole cache lines too.
  explicit Walk(const std::vector<WalkAxis>& axes, std::optional<std::size_t> row_axis = {});

  [[nodiscard]] std::size_t row_length() const { return axes_[0].length; }
  [[nodiscard]] bool transposes() const { return axes_[1].source_stride == 1; }
  [[nodiscard]] std::size_t rank() const { return axes_.size(); }
  [[nodiscard]] std::size_t pieces(std::size_t width, std::size_t rows) const;

  /// An `axis_t` for each axis.
  [[nodiscard]] NDArray table() const;

 private:
  struct Axis : WalkAxis {
    std::size_t stride = 0;
    bool has_rows = false;
  };
  std::vector<Axis> axes_;
};

}  // namespace ndcl
