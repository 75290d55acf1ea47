#include "data/meeting.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "data/axes.hpp"
#include "data/same_grid.hpp"
#include "data/units.hpp"
#include "ndcl/core/error.hpp"

namespace ndcl {
namespace {

using AxisNumbers = std::vector<std::size_t>;

/// Headers round a spacing, and so do people.
constexpr double spacing_tolerance = 0.01;

bool has(const AxisNumbers& numbers, std::size_t wanted) {
  return std::ranges::count(numbers, wanted) > 0;
}

AxisNumbers counting_from(std::size_t first, std::size_t count) {
  AxisNumbers numbers(count);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

/// The data's axes in space, if it names them and they are as many, with or without those of length
/// 1.
std::optional<AxisNumbers> space_of_rank(const ArrayInfo& data, std::size_t rank) {
  AxisNumbers space = axes_in_space(data.geometry);
  if (space.size() != rank)
    std::erase_if(space, [&](std::size_t axis) { return data.spec.shape[axis] == 1; });
  return rank > 0 && space.size() == rank ? std::optional(space) : std::nullopt;
}

/// For an operand that goes element by element, if one of the two arrays has no names.
AxisNumbers place_by_length(const Shape& operand, const ArrayInfo& data, bool follows_numpy) {
  const Shape& shape = data.spec.shape;
  std::vector<AxisNumbers> ways{counting_from(0, operand.rank())};
  if (follows_numpy && operand.rank() < shape.rank())
    ways.push_back(counting_from(shape.rank() - operand.rank(), operand.rank()));
  if (const auto space = space_of_rank(data, operand.rank())) ways.push_back(*space);

  std::vector<AxisNumbers> fitting;
  for (AxisNumbers way : ways) {
    bool fits = true;
    for (std::size_t axis = 0; axis < way.size(); ++axis) {
      fits = fits && (operand[axis] == 1 || operand[axis] == shape[way[axis]]);
      if (operand[axis] == 1) way[axis] = no_axis;
    }
    if (fits && std::ranges::count(fitting, way) == 0) fitting.push_back(way);
  }
  if (fitting.size() < 2) return fitting.empty() ? ways.front() : fitting.front();
  const auto placed = [&](const AxisNumbers& way) {
    return to_string(reordered(operand, AxisPlacement{way}.order(shape.rank())));
  };
  throw UsageError(fmt::format(
      "the {} operand fits the {} array both as {} and as {}; give it one of those shapes, or name "
      "the axes of both",
      to_string(operand), to_string(shape), placed(fitting[0]), placed(fitting[1])));
}

/// For an axis of the operand that its name has not placed: one of the data's that is still free,
/// where no name says otherwise. That with the same number is best, and then one in space.
std::optional<std::size_t> free_partner(const ArrayInfo& operand, std::size_t axis,
                                        const ArrayInfo& data, const AxisNumbers& taken,
                                        bool is_per_element) {
  AxisNumbers free = long_axes(data.spec.shape);
  std::erase_if(free, [&](std::size_t other) {
    return has(taken, other) ||
           (name_at(operand.geometry, axis) != Axis::unknown &&
            name_at(data.geometry, other) != Axis::unknown) ||
           (is_per_element && data.spec.shape[other] != operand.spec.shape[axis]);
  });
  if (free.empty()) return std::nullopt;
  return std::ranges::min(free, {}, [&](std::size_t other) {
    const Axis name = name_at(data.geometry, other);
    return std::pair(!is_spatial(name) && name != Axis::unknown, other != axis);
  });
}

void place_by_name(const ArrayInfo& operand, const ArrayInfo& data, bool is_per_element,
                   AxisNumbers& along) {
  for (std::size_t axis = 0; axis < along.size(); ++axis) {
    const Axis name = name_at(operand.geometry, axis);
    const std::optional<std::size_t> same = find_axis(data.geometry.axes, name);
    if (along[axis] == no_axis && name != Axis::unknown && same && !has(along, *same))
      along[axis] = *same;
  }
  std::size_t next_new = std::max(data.spec.shape.significant_rank(), data.geometry.axes.size());
  for (const std::size_t axis : long_axes(operand.spec.shape)) {
    if (along[axis] != no_axis) continue;
    const auto partner = free_partner(operand, axis, data, along, is_per_element);
    if (!partner && (is_per_element || next_new == Shape::max_rank)) {
      throw UsageError(fmt::format(
          "the operand is {}, and the data, which is {}, has no axis for its axis {}; if they mean "
          "the same, name the array's axes",
          describe_axes(operand), describe_axes(data), axis));
    }
    along[axis] = partner ? *partner : next_new++;
  }
}

void check_no_channels(const ArrayInfo& window, const ArrayInfo& data, const AxisNumbers& along) {
  for (const std::size_t axis : long_axes(window.spec.shape)) {
    if (!is_channel(name_at(data.geometry, along[axis]))) continue;
    throw UsageError(fmt::format(
        "the window is {}, and would mix the data along its axis {}; slice one for all of them, or "
        "list that axis in axes=",
        describe_axes(window), name_of(name_at(data.geometry, along[axis]))));
  }
}

/// A window without names is for all axes, or for those in space, or else for the first.
AxisNumbers place_unnamed_window(const Shape& window, const ArrayInfo& data, bool follows_numpy) {
  const Shape& shape = data.spec.shape;
  if (window.count() == 1 || window.rank() >= shape.significant_rank()) return {};
  if (const auto space = space_of_rank(data, window.rank())) return *space;
  if (follows_numpy) {
    throw UsageError(fmt::format(
        "the {} window could lie along the first or the last axes of the {} array; give axes=",
        to_string(window), to_string(shape)));
  }
  AxisNumbers space = axes_in_space(data.geometry);
  space.resize(space.size() < window.rank() ? 0 : window.rank());
  return space;
}

}  // namespace

AxisOrder AxisPlacement::order(std::size_t rank) const {
  rank = std::max(rank, along.size());
  for (const std::size_t axis : along) rank = axis == no_axis ? rank : std::max(rank, axis + 1);
  AxisOrder order(rank, no_axis);
  for (std::size_t axis = 0; axis < along.size(); ++axis) {
    if (along[axis] != no_axis) order[along[axis]] = axis;
  }
  // The others stay where they are if they can.
  for (std::size_t axis = 0; axis < rank; ++axis) {
    if (order[axis] == no_axis && !has(order, axis)) order[axis] = axis;
  }
  for (std::size_t axis = 0; axis < rank; ++axis) {
    if (!has(order, axis)) *std::ranges::find(order, no_axis) = axis;
  }
  return order;
}

AxisPlacement place_operand(const ArrayInfo& operand, const ArrayInfo& data,
                            const MeetingRules& rules) {
  const Shape& shape = operand.spec.shape;
  if (!has_names(operand.geometry) || !has_names(data.geometry)) {
    return {rules.is_per_element ? place_by_length(shape, data, rules.follows_numpy)
                                 : counting_from(0, shape.rank())};
  }
  AxisPlacement placement{
      AxisNumbers(std::max(shape.rank(), operand.geometry.axes.size()), no_axis)};
  if (rules.grid != GridMatch::nothing) place_in_world(operand, data, rules.grid, placement);
  place_by_name(operand, data, rules.is_per_element, placement.along);
  return placement;
}

AxisNumbers place_window(const ArrayInfo& window, const ArrayInfo& data, const AxisNumbers& listed,
                         bool follows_numpy) {
  const Shape& shape = window.spec.shape;
  if (!has_names(window.geometry) || !has_names(data.geometry))
    return listed.empty() ? place_unnamed_window(shape, data, follows_numpy) : listed;

  AxisNumbers along = place_operand(window, data, {}).along;
  const auto is_listed = [&](std::size_t axis) { return has(listed, along[axis]); };
  if (!listed.empty() && !std::ranges::all_of(long_axes(shape), is_listed)) return listed;
  if (listed.empty()) check_no_channels(window, data, along);
  const AxisOrder order = AxisPlacement{along}.order(0);
  along.resize(shape.significant_rank());
  for (std::size_t axis = 0; axis < along.size(); ++axis)
    along[axis] = static_cast<std::size_t>(std::ranges::find(order, axis) - order.begin());
  return along;
}

std::vector<double> spacing_ratios(const Geometry& operand, const Geometry& data,
                                   std::span<const std::size_t> along) {
  const std::optional<Unit> own_unit = spacing_unit(operand, false);
  const std::optional<Unit> unit = spacing_unit(data, false);
  std::vector<double> ratios(along.size(), 1);
  for (std::size_t axis = 0; axis < along.size() && own_unit && unit; ++axis) {
    const std::optional<double> own = known_spacing(operand, axis);
    const std::optional<double> wanted = known_spacing(data, along[axis]);
    const Axis name = name_at(data, along[axis]);
    if (!own || !wanted || (name != Axis::unknown && !is_spatial(name))) continue;
    const double ratio = (*wanted * unit->size) / (*own * own_unit->size);
    if (std::abs(ratio - 1) > spacing_tolerance) ratios[axis] = ratio;
  }
  return ratios;
}

}  // namespace ndcl
