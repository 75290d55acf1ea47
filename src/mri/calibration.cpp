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
constexpr std::size_t most_displacement = 3;

Position place_in(const Position& start, const Shape& box, std::size_t index) {
  return {start[0] + index % box[0], start[1] + index / box[0] % box[1],
          start[2] + index / box[0] / box[1]};
}

}  // namespace

CalibrationRegion::CalibrationRegion(const Samples& samples, std::size_t slice, std::size_t longest)
    : samples_(samples), slice_(slice), mask_(samples.mask.read<bool>()) {
  const Shape& whole = samples.values.shape();
  if (const auto peak = displaced_centre(); peak && grow_from(*peak, longest)) return;
  if (grow_from({whole[0] / 2, whole[1] / 2, whole[2] / 2}, longest)) return;
  const Shape found(std::span(shape_.begin(), std::max<std::size_t>(shape_.significant_rank(), 2)));
  throw UsageError(fmt::format(
      "the k-space has no calibration region to estimate coil maps from: its fully sampled centre "
      "is {}, and must have {} samples along each axis. Give the maps, or centered=false if "
      "frequency 0 is the first sample",
      is_acquired(start_, shape_) ? to_string(found) : "missing", shortest));
}

std::optional<Position> CalibrationRegion::displaced_centre() const {
  const Shape& whole = samples_.values.shape();
  const Shape space{whole[0], whole[1], whole[2]};
  std::vector<float> energies(space.count());
  const auto add = [&](const auto& values) {
    const auto* value = &values[slice_ * whole.stride(slice_axis)];
    for (std::size_t row = 0; row < whole.stride(slice_axis) / space.count(); ++row) {
      for (float& energy : energies) {
        energy += static_cast<float>(value->real() * value->real() + value->imag() * value->imag());
        ++value;
      }
    }
  };
  samples_.values.dtype() == DType::complex64 ? add(samples_.values.read<std::complex<float>>())
                                              : add(samples_.values.read<std::complex<double>>());
  const Position peak = space.position_of(std::ranges::max_element(energies) - energies.begin());
  const auto is_near = [](std::size_t place, std::size_t length) {
    return place + most_displacement - length / 2 <= 2 * most_displacement;
  };
  // A single strong sample far from all others is a spike, and no centre.
  const std::size_t index = space.index_of(peak);
  const float middle = energies[space.index_of({whole[0] / 2, whole[1] / 2, whole[2] / 2})];
  const bool is_hill = energies[index - (peak[0] > 0 ? 1 : 0)] > middle;
  return is_hill && !std::ranges::equal(peak, space, is_near) ? std::optional(peak) : std::nullopt;
}

bool CalibrationRegion::grow_from(const Position& centre, std::size_t longest) {
  const Shape& whole = samples_.values.shape();
  start_ = centre;
  shape_ = {1, 1, 1};
  if (!is_acquired(start_, shape_)) return false;
  // Each side of the box moves out in turn, while all that it would take in is there.
  for (bool has_grown = true; std::exchange(has_grown, false);) {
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
  return std::ranges::all_of(std::array{0, 1, 2}, [&](std::size_t axis) {
    return shape_[axis] >= std::min(shortest, whole[axis]);
  });
}

std::vector<std::size_t> CalibrationRegion::acquired_at(const Position& place) const {
  const Shape& whole = samples_.values.shape();
  const std::size_t first = whole.index_of(place) + slice_ * whole.stride(slice_axis);
  std::vector<std::size_t> indices;
  for (std::size_t time = 0; time < whole[time_axis]; ++time) {
    const std::size_t index = first + time * whole.stride(time_axis);
    if (mask_[broadcast_index(mask_.shape(), whole, index)]) indices.push_back(index);
  }
  return indices;
}

bool CalibrationRegion::is_acquired(const Position& start, const Shape& box) const {
  for (std::size_t i = 0; i < box.count(); ++i) {
    if (acquired_at(place_in(start, box, i)).empty()) return false;
  }
  return true;
}

Matrix CalibrationRegion::values() const {
  const Shape& whole = samples_.values.shape();
  const std::size_t volume = whole.stride(Encoding::coil_axis);
  Matrix means(whole[Encoding::coil_axis], shape_.count());
  const auto gather = [&](const auto& values) {
    for (std::size_t column = 0; column < means.columns; ++column) {
      const std::vector<std::size_t> indices = acquired_at(place_in(start_, shape_, column));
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

std::size_t index_in(const Shape& whole, const Shape& box, std::size_t index) {
  return index % box[0] +
         whole[0] * (index / box[0] % box[1] + whole[1] * (index / box[0] / box[1]));
}

Matrix patches_of(const Matrix& values, const Shape& region, const Shape& patch) {
  const Shape starts{region[0] - patch[0] + 1, region[1] - patch[1] + 1, region[2] - patch[2] + 1};
  Matrix patches(values.rows * patch.count(), starts.count());
  for (std::size_t start = 0; start < starts.count(); ++start) {
    for (std::size_t i = 0; i < patch.count(); ++i) {
      const std::size_t place = index_in(region, starts, start) + index_in(region, patch, i);
      std::copy_n(&values.values[place * values.rows], values.rows,
                  &patches(i * values.rows, start));
    }
  }
  return patches;
}

}  // namespace ndcl::detail
