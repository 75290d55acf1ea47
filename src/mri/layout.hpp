#pragma once

#include <vector>

#include "ndcl/data/kdata.hpp"
#include "ndcl/data/xdata.hpp"
#include "ndcl/runtime/clapp.hpp"

namespace ndcl::detail {

/// The axes of a KData's maps: its own, and one for sets.
std::vector<Axis> map_axes(std::vector<Axis> axes);

/// Between a KData's axes and those of an Encoding.
class Layout {
 public:
  /// `mask` has the length 1 along the axes on which the sampling does not vary.
  Layout(CLapp app, const KData& kspace, const Shape& mask, bool centered);

  [[nodiscard]] const std::vector<Axis>& inner_axes() const { return inner_; }

  /// For samples, a mask or maps.
  [[nodiscard]] NDArray inward(const NDArray& array) const;

  /// For maps, or for an image, which loses the coil axis.
  [[nodiscard]] XData outward(NDArray array, bool keeps_coil_axis) const;

 private:
  CLapp app_;
  std::vector<Axis> outer_;
  std::vector<Axis> inner_;
  bool centered_;
};

}  // namespace ndcl::detail
