#include "mri/layout.hpp"

#include <algorithm>

#include "data/axes.hpp"
#include "data/axis_order.hpp"
#include "data/views.hpp"
#include "ndcl/mri/encoding.hpp"
#include "ndcl/ops/fourier/fft.hpp"
#include "ndcl/ops/layout/moves.hpp"

namespace ndcl::detail {
namespace {

/// `to` must name all the axes that are longer than 1. Nothing is copied unless elements move.
NDArray in_order(const CLapp& app, NDArray array, const std::vector<Axis>& from,
                 const std::vector<Axis>& to) {
  const AxisOrder order = order_by_name(from, to);
  const Shape shape = reordered(array.shape(), order);
  Axes moves;
  for (const std::size_t axis : order) {
    if (array.shape()[axis] != 1) moves.push_back(static_cast<int>(axis));
  }
  if (!std::ranges::is_sorted(moves)) {
    for (std::size_t axis = 0; axis < array.shape().rank(); ++axis) {
      if (array.shape()[axis] == 1) moves.push_back(static_cast<int>(axis));
    }
    array = Permute({moves}).run(app, array);
  }
  array.reshape(shape);
  return array;
}

}  // namespace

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
  if (kspace.trajectory()) inner_ = {Axis::x, Axis::y, Axis::z};
  inner_.insert(inner_.end(),
                {Axis::coil, Axis::map, Axis::time, Axis::slice, Axis::echo, Axis::channel});
}

NDArray Layout::inward(const NDArray& array) const {
  NDArray arranged = in_order(app_, Views::of(array), outer_, inner_);
  return centered_ ? std::move(arranged) : FftShift({{0, 1, 2}}).run(app_, arranged);
}

XData Layout::outward(NDArray array, bool keeps_coil_axis) const {
  std::vector<Axis> axes = outer_;
  if (array.shape()[Encoding::set_axis] == 1) axes.pop_back();
  if (!keeps_coil_axis) std::erase(axes, Axis::coil);
  if (!centered_) array = IfftShift({{0, 1, 2}}).run(app_, array);
  return {in_order(app_, std::move(array), inner_, axes), {.axes = axes}};
}

}  // namespace ndcl::detail
