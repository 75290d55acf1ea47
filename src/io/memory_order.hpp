#pragma once

#include "data/axis_order.hpp"

namespace ndcl {

/// The order in which an array's axes lie in memory, from the fastest. Its *values* are the array
/// with its axes in that order, so they move to and from a file that has the same one as they are.
class MemoryOrder {
 public:
  /// The array's own.
  MemoryOrder() = default;
  /// `axes` has each of the shape's once, or none.
  MemoryOrder(const Shape& array, AxisOrder axes);

  [[nodiscard]] bool is_own() const { return axes_.empty(); }
  /// Empty if it is the array's own.
  [[nodiscard]] const AxisOrder& axes() const { return axes_; }
  /// For each axis of the array, that of the values.
  [[nodiscard]] const AxisOrder& places() const { return places_; }

  [[nodiscard]] ArraySpec of_values(const ArraySpec& array) const;
  /// A file's order of the array's axes, in the numbers that the values have for them.
  [[nodiscard]] AxisOrder of_values(const AxisOrder& file) const;

  [[nodiscard]] ArraySpec of_array(const ArraySpec& values) const;
  /// It copies them only if they have to move.
  [[nodiscard]] NDArray of_array(const NDArray& values) const;

 private:
  AxisOrder axes_;
  AxisOrder places_;
};

}  // namespace ndcl
