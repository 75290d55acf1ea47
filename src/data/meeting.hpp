#pragma once

#include <span>
#include <vector>

#include "data/axis_order.hpp"
#include "ndcl/data/geometry.hpp"

// How the axes of two arrays meet. Every step, and whatever compares arrays, asks here.

namespace ndcl {

/// Where an operand's axes lie among the data's.
struct AxisPlacement {
  /// For each of its axes, the data's; `no_axis` for one of length 1 that may lie anywhere.
  std::vector<std::size_t> along;
  /// Those of its axes that run the other way.
  std::vector<std::size_t> flipped{};

  /// The permutation that takes them there, of at least `rank` axes.
  [[nodiscard]] AxisOrder order(std::size_t rank) const;
};

/// What two orientations must have in common. With `nothing`, only names place the axes, and with
/// `nearest_axes` the orientations do, however much they differ.
enum class GridMatch { nothing, nearest_axes, same_steps, same_place };

struct MeetingRules {
  GridMatch grid = GridMatch::nothing;
  /// Whether each of the operand's axes is as long as the data's, or 1. Otherwise it may also have
  /// axes that the data lacks.
  bool is_per_element = false;
  /// Whether an unnamed operand with fewer axes may lie along the last ones.
  bool follows_numpy = false;
};

/// Axes that both name meet by name, or by their orientations, and others by their position. Throws
/// UsageError if the names contradict each other, or the operand fits in several ways.
AxisPlacement place_operand(const ArrayInfo& operand, const ArrayInfo& data,
                            const MeetingRules& rules);

/// The data's axis for each axis of a window, such as weights. `listed` are those that the caller
/// gave, if any. Empty if the window lies along the first axes for want of any names.
std::vector<std::size_t> place_window(const ArrayInfo& window, const ArrayInfo& data,
                                      const std::vector<std::size_t>& listed, bool follows_numpy);

/// For each of an operand's axes, the data's spacing in units of its own. It is 1 where they agree
/// or one is not known.
std::vector<double> spacing_ratios(const Geometry& operand, const Geometry& data,
                                   std::span<const std::size_t> along);

}  // namespace ndcl
