#include "process/same_grid.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "data/axes.hpp"
#include "data/units.hpp"
#include "ndcl/core/error.hpp"

namespace ndcl::detail {
namespace {

using Point = Orientation::Vector;

/// In voxels, anywhere in the array. Headers hold single precision, and a qform less.
constexpr double tolerance = 0.1;

double determinant(const std::array<Point, 3>& m) {
  double sum = 0;
  for (std::size_t i = 0; i < 3; ++i)
    sum +=
        m[0][i] * (m[1][(i + 1) % 3] * m[2][(i + 2) % 3] - m[1][(i + 2) % 3] * m[2][(i + 1) % 3]);
  return sum;
}

/// An array's axes named x, y and z, in the world. One that it lacks has the length 1.
struct Grid {
  Grid(const ArrayInfo& info, double scale) : origin(info.geometry.orientation.value().origin) {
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

/// Axes that nothing has claimed stay where they are if they can.
std::string permutation(std::vector<std::size_t> order, std::size_t rank) {
  const auto is_free = [&](std::size_t axis) { return std::ranges::count(order, axis) == 0; };
  for (std::size_t axis = 0; axis < order.size(); ++axis) {
    if (order[axis] == Shape::max_rank && is_free(axis)) order[axis] = axis;
  }
  for (std::size_t axis = 0; axis < order.size(); ++axis) {
    if (is_free(axis)) *std::ranges::find(order, Shape::max_rank) = axis;
  }
  while (order.size() > rank && order.back() + 1 == order.size()) order.pop_back();
  return std::ranges::is_sorted(order) ? ""
                                       : fmt::format("permute order={}", fmt::join(order, ","));
}

}  // namespace

std::string steps_onto_grid(const ArrayInfo& operand, const ArrayInfo& data, GridOrigin origin) {
  if (!operand.geometry.orientation || !data.geometry.orientation) return "";
  const auto own_unit = spacing_unit(operand.geometry, false);
  const auto unit = spacing_unit(data.geometry, false);
  const Grid own(operand, own_unit && unit ? own_unit->size / unit->size : 1);
  const Grid grid(data, 1);
  if (!std::isnormal(determinant(grid.steps)) || operand.spec.shape.count() == 0) return "";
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
  std::vector<std::size_t> order(Shape::max_rank, Shape::max_rank);
  std::vector<std::size_t> flipped;
  std::array<bool, 3> is_matched{};
  for (std::size_t i = 0; i < 3; ++i) {
    if (own.lengths[i] == 1) continue;
    Point step = grid.in_voxels(own.steps[i]);
    const auto along = static_cast<std::size_t>(
        std::ranges::max_element(step, {}, [](double part) { return std::abs(part); }) -
        step.begin());
    require(own.lengths[i] == grid.lengths[along] && !std::exchange(is_matched[along], true));
    order[grid.axes[along]] = own.axes[i];
    const auto last = static_cast<double>(own.lengths[i] - 1);
    if (step[along] < 0) {
      flipped.push_back(own.axes[i]);
      offset[along] -= last;
    }
    step[along] = std::abs(step[along]) - 1;
    for (const double error : step) require(std::abs(error) * last < tolerance);
  }
  // Where it holds for all of an axis, it may lie anywhere along that.
  for (std::size_t i = 0; i < 3 && origin == GridOrigin::same; ++i)
    require(std::abs(offset[i]) < tolerance || (!is_matched[i] && grid.lengths[i] > 1));

  std::vector<std::string> steps{
      flipped.empty() ? "" : fmt::format("flip axes={}", fmt::join(flipped, ",")),
      permutation(order, operand.spec.shape.rank())};
  std::erase(steps, "");
  return fmt::format("{}", fmt::join(steps, " "));
}

}  // namespace ndcl::detail
