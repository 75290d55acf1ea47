#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ndcl/process/plan_builder.hpp"

namespace ndcl::detail {

/// A Fourier transform as passes of a plan. Each converts the array to the type that it needs.
struct FourierPasses {
  /// Of all values.
  void add(PlanBuilder& builder, bool is_inverse, bool is_centered = false) const;

  /// Of real values, with n/2 + 1 frequencies on the axis `halved`.
  void add_halving(PlanBuilder& builder, std::size_t halved) const;
  /// Its inverse, which gives that axis a length.
  void add_doubling(PlanBuilder& builder, std::size_t halved, std::size_t length) const;

  std::string name;
  /// Those that are longer than 1, in rising order.
  std::vector<std::size_t> axes;
  double scale = 1;
  /// If set, only so many values at the start of each axis are wanted of the result.
  std::optional<Shape> kept{};
};

/// Whether real lines along that axis can be taken as complex ones of half their length.
bool can_pack(const Shape& shape, std::size_t axis);

}  // namespace ndcl::detail
