#include "mri/layout.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "data/axes.hpp"
#include "data/axis_order.hpp"
#include "data/host_cast.hpp"
#include "data/views.hpp"
#include "ndcl/mri/encoding.hpp"
#include "ndcl/ops/fourier/fft.hpp"
#include "ndcl/ops/layout/moves.hpp"
#include "ndcl/ops/pointwise/arithmetic.hpp"
#include "ndcl/ops/pointwise/intensity.hpp"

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

/// Times the wave that a move by n/2 along each axis in space becomes in the other domain.
NDArray times_half_turns(const CLapp& app, const NDArray& array, bool is_from_centre) {
  const Shape space{array.shape()[0], array.shape()[1], array.shape()[2]};
  std::vector<std::complex<double>> wave(space.count());
  for (std::size_t i = 0; i < wave.size(); ++i) {
    double turns = 0;
    for (std::size_t axis = 0, rest = i; axis < 3; rest /= space[axis++]) {
      const std::size_t length = space[axis];
      const std::size_t place = rest % length + (is_from_centre ? length - length / 2 : 0);
      turns += static_cast<double>(place * (length / 2) % length) / static_cast<double>(length);
    }
    wave[i] = std::polar(1.0, 2 * std::numbers::pi * turns);
  }
  return Multiply({cast_on_host({space, std::move(wave)}, array.dtype())}).run(app, array);
}

}  // namespace

std::vector<Axis> map_axes(std::vector<Axis> axes) {
  // Where the data have that axis already, with the length 1, the sets still come last.
  std::ranges::replace(axes, Axis::map, Axis::unknown);
  axes.push_back(Axis::map);
  return axes;
}

Layout::Layout(CLapp app, const KData& kspace, const Shape& mask)
    : app_(std::move(app)), outer_(map_axes(kspace.axes())) {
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
  const bool is_first = origins_ == Origins::first || origins_ == Origins::unshifted;
  return is_first ? FftShift({{0, 1, 2}}).run(app_, arranged) : std::move(arranged);
}

NDArray Layout::samples_inward(const NDArray& samples) const {
  return is_plain_sum() ? times_half_turns(app_, inward(samples), true) : inward(samples);
}

NDArray Layout::maps_inward(const NDArray& maps) const {
  return is_plain_sum() ? in_order(app_, Views::of(maps), outer_, inner_) : inward(maps);
}

XData Layout::maps_outward(NDArray maps) const {
  return outward(std::move(maps), true, "maps");
}

XData Layout::image_outward(NDArray image, bool keeps_coil_axis) const {
  if (origins_ == Origins::modulated && is_complex(image.dtype()))
    image = times_half_turns(app_, image, false);
  if (is_plain_sum()) {
    const auto volume = static_cast<double>(image.shape().stride(Encoding::coil_axis));
    image = Scale({.by = 1 / std::sqrt(volume)}).run(app_, image);
  }
  return outward(std::move(image), keeps_coil_axis, "image");
}

XData Layout::outward(NDArray array, bool keeps_coil_axis, std::string name) const {
  std::vector<Axis> axes = outer_;
  if (array.shape()[Encoding::set_axis] == 1) axes.pop_back();
  if (!keeps_coil_axis) std::erase(axes, Axis::coil);
  if (origins_ == Origins::first) array = IfftShift({{0, 1, 2}}).run(app_, array);
  return {in_order(app_, std::move(array), inner_, axes), {.axes = axes}, std::move(name)};
}

}  // namespace ndcl::detail
