#pragma once

#include <string>
#include <vector>

#include "ndcl/data/kdata.hpp"
#include "ndcl/data/xdata.hpp"
#include "ndcl/runtime/clapp.hpp"

namespace ndcl::detail {

/// The axes of a KData's maps: its own, and one for sets.
std::vector<Axis> map_axes(std::vector<Axis> axes);

/// How the samples follow from the image.
enum class Origins {
  /// By the unitary transform, with both origins at n/2.
  centred,
  /// The same with both at 0.
  first,
  /// By the plain sum with both at 0, of an object that lies in the middle of the image.
  unshifted,
  /// The same, but the image has a phase that moves frequency 0 to n/2.
  modulated
};

/// Between a KData's axes and those of an Encoding.
class Layout {
 public:
  /// `mask` has the length 1 along the axes on which the sampling does not vary.
  Layout(CLapp app, const KData& kspace, const Shape& mask);

  void set_origins(Origins origins) { origins_ = origins; }

  [[nodiscard]] const std::vector<Axis>& inner_axes() const { return inner_; }

  /// For a mask, or the samples' norms.
  [[nodiscard]] NDArray inward(const NDArray& array) const;
  [[nodiscard]] NDArray samples_inward(const NDArray& samples) const;
  [[nodiscard]] NDArray maps_inward(const NDArray& maps) const;

  [[nodiscard]] XData maps_outward(NDArray maps) const;
  [[nodiscard]] XData image_outward(NDArray image, bool keeps_coil_axis = false) const;

 private:
  [[nodiscard]] bool is_plain_sum() const {
    return origins_ == Origins::unshifted || origins_ == Origins::modulated;
  }
  [[nodiscard]] XData outward(NDArray array, bool keeps_coil_axis, std::string name) const;

  CLapp app_;
  std::vector<Axis> outer_;
  std::vector<Axis> inner_;
  Origins origins_ = Origins::centred;
};

}  // namespace ndcl::detail
