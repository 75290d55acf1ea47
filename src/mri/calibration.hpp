#pragma once

#include <array>

#include "mri/matrix.hpp"
#include "mri/samples.hpp"

namespace ndcl::detail {

/// The box round the centre of k-space in which every slice has each sample at some time.
class CalibrationRegion {
 public:
  /// Throws UsageError if it is too small to calibrate on.
  CalibrationRegion(const Samples& samples, std::size_t longest);

  [[nodiscard]] const Shape& shape() const { return shape_; }

  /// A column for each place, with each coil's mean over time, in units of the signal.
  [[nodiscard]] Matrix values(std::size_t slice) const;

 private:
  [[nodiscard]] bool is_acquired(const Position& start, const Shape& box) const;
  /// The indices of the first coil's samples at a place in space, over time.
  [[nodiscard]] std::vector<std::size_t> acquired_at(const Position& place,
                                                     std::size_t slice) const;

  const Samples& samples_;
  HostView<const bool> mask_;
  Position start_;
  Shape shape_{1, 1, 1};
};

}  // namespace ndcl::detail
