#include "mri/layout.hpp"

#include <algorithm>

#include "data/axes.hpp"
#include "ndcl/mri/encoding.hpp"
#include "ndcl/ops/fft.hpp"
#include "ndcl/ops/layout.hpp"

namespace ndcl::detail {

NDArray view_of(const NDArray& array) {
  const Shape& shape = array.shape();
  return shape.rank() == 0 ? array.clone() : array.frames(0, shape[shape.rank() - 1]);
}

NDArray rearrange(const CLapp& app, NDArray array, const std::vector<Axis>& from,
                  const std::vector<Axis>& to) {
  std::vector<Axis> long_names;
  std::vector<std::size_t> long_lengths;
  for (std::size_t axis = 0; axis < from.size(); ++axis) {
    if (array.shape()[axis] == 1) continue;
    long_names.push_back(from[axis]);
    long_lengths.push_back(array.shape()[axis]);
  }
  std::vector<int> order;
  std::vector<std::size_t> lengths;
  for (const Axis name : to) {
    const auto place = find_axis(long_names, name);
    lengths.push_back(place ? long_lengths[*place] : 1);
    if (place) order.push_back(static_cast<int>(*place));
  }
  if (!std::ranges::is_sorted(order)) {
    array.reshape(Shape(long_lengths));
    array = Permute({order}).run(app, array);
  }
  array.reshape(Shape(lengths));
  return array;
}

std::vector<Axis> map_axes(std::vector<Axis> axes) {
  // Where the data have that axis already, with the length 1, the sets still come last.
  std::ranges::replace(axes, Axis::map, Axis::unknown);
  axes.push_back(Axis::map);
  return axes;
}

Layout::Layout(CLapp app, const KData& kspace, const Shape& mask, bool centered)
    : app_(std::move(app)), outer_(map_axes(kspace.axes())), centered_(centered) {
  std::ranges::copy_if(outer_, std::back_inserter(inner_), is_spatial);
  for (const Axis name : {Axis::x, Axis::y, Axis::z}) {
    if (!find_axis(inner_, name)) inner_.push_back(name);
  }
  // An axis that is sampled whole comes first, so that the lines to transform lie side by side.
  std::ranges::stable_sort(inner_, {}, [&](Axis name) {
    return kspace.length(name) == 1 ? 2 : mask[find_axis(outer_, name).value()] > 1 ? 1 : 0;
  });
  inner_.insert(inner_.end(),
                {Axis::coil, Axis::map, Axis::time, Axis::slice, Axis::echo, Axis::channel});
}

NDArray Layout::inward(const NDArray& array) const {
  NDArray arranged = rearrange(app_, view_of(array), outer_, inner_);
  return centered_ ? std::move(arranged) : FftShift({{0, 1, 2}}).run(app_, arranged);
}

XData Layout::outward(NDArray array, bool keeps_coil_axis) const {
  std::vector<Axis> axes = outer_;
  if (array.shape()[Encoding::set_axis] == 1) axes.pop_back();
  if (!keeps_coil_axis) std::erase(axes, Axis::coil);
  if (!centered_) array = IfftShift({{0, 1, 2}}).run(app_, array);
  return {rearrange(app_, std::move(array), inner_, axes), {.axes = axes}};
}

}  // namespace ndcl::detail
