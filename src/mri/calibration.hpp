#pragma once

#include "mri/matrix.hpp"
#include "mri/samples.hpp"

namespace ndcl::detail {

/// The box round the centre of one slice's k-space in which each sample is there at some time.
class CalibrationRegion {
 public:
  /// Throws UsageError if it is too small to calibrate on.
  CalibrationRegion(const Samples& samples, std::size_t slice, std::size_t longest);

  [[nodiscard]] const Shape& shape() const { return shape_; }

  /// A column for each place, with each coil's mean over time, in units of the signal.
  [[nodiscard]] Matrix values() const;

 private:
  /// The strongest sample if that is far from n/2, as a wrong header leaves it.
  [[nodiscard]] std::optional<Position> displaced_centre() const;
  /// False if the box stays too small.
  bool grow_from(const Position& centre, std::size_t longest);
  [[nodiscard]] bool is_acquired(const Position& start, const Shape& box) const;
  /// The indices of the first coil's samples at a place in space, over time.
  [[nodiscard]] std::vector<std::size_t> acquired_at(const Position& place) const;

  const Samples& samples_;
  std::size_t slice_;
  HostView<const bool> mask_;
  Position start_;
  Shape shape_;
};

/// The index in `whole` of an element of a box that starts at its origin.
std::size_t index_in(const Shape& whole, const Shape& box, std::size_t index);

/// A column for each place of a patch in a region, with the rows of all its `values`.
Matrix patches_of(const Matrix& values, const Shape& region, const Shape& patch);

}  // namespace ndcl::detail
