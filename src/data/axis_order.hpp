#pragma once

#include <optional>
#include <span>
#include <vector>

#include "ndcl/data/geometry.hpp"
#include "ndcl/data/ndarray.hpp"

// For whatever has its axes in a fixed order, as some formats and an Encoding do.

namespace ndcl {

/// Elements in the order of a file.
struct Values {
  ArraySpec spec;
  HostView<const std::byte> view;

  [[nodiscard]] std::span<const std::byte> bytes() const { return {view.data(), view.size()}; }
};

Values values_in(const NDArray& array);

/// For each new axis, the old one that goes there.
using AxisOrder = std::vector<std::size_t>;

/// Every Shape has the length 1 here.
constexpr std::size_t no_axis = Shape::max_rank;

/// That of C, NumPy and HDF5.
AxisOrder reversed_order(std::size_t rank);

/// Puts each named axis where `roles` has its name, or else in a place without a role. An unnamed
/// axis keeps its number if it can. Empty if there is no room for all.
std::optional<AxisOrder> order_by_role(const Shape& shape, const std::vector<Axis>& names,
                                       std::span<const Axis> roles);

/// Puts each axis where `to` has its name.
AxisOrder order_by_name(const std::vector<Axis>& from, const std::vector<Axis>& to);

Shape reordered(const Shape& shape, const AxisOrder& order);

/// The array with its axes in that order, and repeated along those where it is shorter than
/// `shape`. It is copied only if its elements have to move.
Values rearranged(const NDArray& array, const AxisOrder& order, const Shape& shape);

}  // namespace ndcl
