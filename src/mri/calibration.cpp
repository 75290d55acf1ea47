#include "mri/calibration.hpp"

#include <fmt/format.h>

#include "mri/mask.hpp"
#include "ndcl/core/error.hpp"
#include "ndcl/mri/model.hpp"

namespace ndcl::detail {
namespace {

constexpr std::size_t time_axis = SenseModel::time_axis;
constexpr std::size_t slice_axis = SenseModel::slice_axis;
constexpr std::size_t shortest = 6;

Position place_in(const Position& start, const Shape& box, std::size_t index) {
  return {start[0] + index % box[0], start[1] + index / box[0] % box[1],
          start[2] + index / box[0] / box[1]};
}

}  // namespace

CalibrationRegion::CalibrationRegion(const Samples& samples, std::size_t longest)
    : samples_(samples), mask_(samples.mask.read<bool>()) {
  const Shape& whole = samples.values.shape();
  start_ = {whole[0] / 2, whole[1] / 2, whole[2] / 2};
  const bool has_centre = is_acquired(start_, shape_);
  // Each side of the box moves out in turn, while all that it would take in is there.
  for (bool has_grown = has_centre; std::exchange(has_grown, false);) {
    for (std::size_t side = 0; side < 6; ++side) {
      const std::size_t axis = side / 2;
      Position face = start_;
      face[axis] = side % 2 == 0 ? start_[axis] - 1 : start_[axis] + shape_[axis];
      if (shape_[axis] >= longest || face[axis] >= whole[axis] ||
          !is_acquired(face, shape_.with(axis, 1)))
        continue;
      start_[axis] = std::min(start_[axis], face[axis]);
      shape_ = shape_.with(axis, shape_[axis] + 1);
      has_grown = true;
    }
  }
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (has_centre && shape_[axis] >= std::min(shortest, whole[axis])) continue;
    const Shape found =
        has_centre
            ? Shape(std::span(shape_.begin(), std::max<std::size_t>(shape_.significant_rank(), 2)))
            : Shape{0};
    throw UsageError(fmt::format(
        "the k-space has no calibration region to estimate coil maps from: its fully sampled "
        "centre "
        "is {}, and must have {} samples along each axis. Give the maps, or centered=false if "
        "frequency 0 is the first sample",
        has_centre ? to_string(found) : "missing", shortest));
  }
}

std::vector<std::size_t> CalibrationRegion::acquired_at(const Position& place,
                                                        std::size_t slice) const {
  const Shape& whole = samples_.values.shape();
  const std::size_t first = whole.index_of(place) + slice * whole.stride(slice_axis);
  std::vector<std::size_t> indices;
  for (std::size_t time = 0; time < whole[time_axis]; ++time) {
    const std::size_t index = first + time * whole.stride(time_axis);
    if (mask_[broadcast_index(mask_.shape(), whole, index)]) indices.push_back(index);
  }
  return indices;
}

bool CalibrationRegion::is_acquired(const Position& start, const Shape& box) const {
  for (std::size_t i = 0; i < box.count() * mask_.shape()[slice_axis]; ++i) {
    if (acquired_at(place_in(start, box, i % box.count()), i / box.count()).empty()) return false;
  }
  return true;
}

Matrix CalibrationRegion::values(std::size_t slice) const {
  const Shape& whole = samples_.values.shape();
  const std::size_t volume = whole.stride(Encoding::coil_axis);
  Matrix means(whole[Encoding::coil_axis], shape_.count());
  const auto gather = [&](const auto& values) {
    for (std::size_t column = 0; column < means.columns; ++column) {
      const std::vector<std::size_t> indices = acquired_at(place_in(start_, shape_, column), slice);
      for (std::size_t coil = 0; coil < means.rows; ++coil) {
        std::complex<double> sum;
        for (const std::size_t index : indices) sum += values[index + coil * volume];
        means(coil, column) = sum / (static_cast<double>(indices.size()) * samples_.levels.signal);
      }
    }
  };
  samples_.values.dtype() == DType::complex64
      ? gather(samples_.values.read<std::complex<float>>())
      : gather(samples_.values.read<std::complex<double>>());
  return means;
}

}  // namespace ndcl::detail
