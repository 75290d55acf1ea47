#include "data/same_grid.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "data/axes.hpp"
#include "data/units.hpp"
#include "ndcl/core/error.hpp"

namespace ndcl {
namespace {

using Point = Orientation::Vector;

/// In voxels, anywhere in the array. Headers hold single precision, and a qform less.
constexpr double grid_tolerance = 0.1;

double determinant(const std::array<Point, 3>& m) {
  double sum = 0;
  for (std::size_t i = 0; i < 3; ++i)
    sum +=
        m[0][i] * (m[1][(i + 1) % 3] * m[2][(i + 2) % 3] - m[1][(i + 2) % 3] * m[2][(i + 1) % 3]);
  return sum;
}

/// An array's axes named x, y and z, in the world. One that it lacks has the length 1.
struct WorldGrid {
  WorldGrid(const ArrayInfo& info, double scale)
      : origin(info.geometry.orientation.value().origin) {
    for (const Axis name : {Axis::x, Axis::y, Axis::z}) {
      const std::size_t i = index_in_space(name);
      axes[i] = find_axis(info.geometry.axes, name).value_or(Shape::max_rank);
      lengths[i] = info.spec.shape[axes[i]];
      steps[i] = info.geometry.orientation.value().directions[i];
      for (double& part : steps[i]) part *= scale * spacing_at(info.geometry, axes[i]);
      origin[i] *= scale;
    }
  }

  [[nodiscard]] Point in_voxels(const Point& distance) const {
    Point voxels{};
    for (std::size_t i = 0; i < 3; ++i) {
      std::array replaced = steps;
      replaced[i] = distance;
      voxels[i] = determinant(replaced) / determinant(steps);
    }
    return voxels;
  }

  [[nodiscard]] std::string text() const {
    std::vector<std::size_t> order{0, 1, 2};
    std::ranges::sort(order, {}, [&](std::size_t i) { return axes[i]; });
    std::string rows;
    for (std::size_t row = 0; row < 3; ++row) {
      rows += fmt::format("{}{:.6g} {:.6g} {:.6g} {:.6g}", row == 0 ? "" : "; ",
                          steps[order[0]][row] + 0.0, steps[order[1]][row] + 0.0,
                          steps[order[2]][row] + 0.0, origin[row] + 0.0);
    }
    return fmt::format("[{}] for {}x{}x{}", rows, lengths[order[0]], lengths[order[1]],
                       lengths[order[2]]);
  }

  Point origin;
  std::array<Point, 3> steps{};
  std::array<std::size_t, 3> axes{};
  std::array<std::size_t, 3> lengths{};
};

}  // namespace

void place_in_world(const ArrayInfo& operand, const ArrayInfo& data, GridMatch match,
                    AxisPlacement& placement) {
  if (!operand.geometry.orientation || !data.geometry.orientation) return;
  const auto own_unit = spacing_unit(operand.geometry, false);
  const auto unit = spacing_unit(data.geometry, false);
  const WorldGrid own(operand, own_unit && unit ? own_unit->size / unit->size : 1);
  const WorldGrid grid(data, 1);
  if (!std::isnormal(determinant(grid.steps)) || operand.spec.shape.count() == 0) return;
  const auto require = [&](bool holds) {
    if (holds) return;
    throw UsageError(fmt::format(
        "it lies on another grid than the data: its affine is {}, and the data's is {}. Resample "
        "it onto the data's grid, or convert it to .npy to apply it element by element",
        own.text(), grid.text()));
  };

  Point offset{};
  std::ranges::transform(own.origin, grid.origin, offset.begin(), std::minus());
  offset = grid.in_voxels(offset);
  std::array<bool, 3> is_matched{};
  for (std::size_t i = 0; i < 3; ++i) {
    if (own.lengths[i] == 1) continue;
    Point step = grid.in_voxels(own.steps[i]);
    const auto along = static_cast<std::size_t>(
        std::ranges::max_element(step, {}, [](double part) { return std::abs(part); }) -
        step.begin());
    require(!std::exchange(is_matched[along], true) && grid.axes[along] != no_axis);
    placement.along[own.axes[i]] = grid.axes[along];
    if (match == GridMatch::nearest_axes) continue;
    require(own.lengths[i] == grid.lengths[along]);
    const auto last = static_cast<double>(own.lengths[i] - 1);
    if (step[along] < 0) {
      placement.flipped.push_back(own.axes[i]);
      offset[along] -= last;
    }
    step[along] = std::abs(step[along]) - 1;
    for (const double error : step) require(std::abs(error) * last < grid_tolerance);
  }
  // Where it holds for all of an axis, it may lie anywhere along that.
  for (std::size_t i = 0; i < 3 && match == GridMatch::same_place; ++i)
    require(std::abs(offset[i]) < grid_tolerance || (!is_matched[i] && grid.lengths[i] > 1));
}

}  // namespace ndcl
