#include "ops/fourier/trajectory.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <numbers>

#include "data/host_cast.hpp"
#include "ndcl/core/error.hpp"

namespace ndcl {
namespace {

/// A measured trajectory overshoots a little.
constexpr double band_slack = 1;

/// The first rows of real values that lie in columns of `stored` rows.
NDArray first_rows(const HostView<const std::byte>& bytes, std::size_t stored, std::size_t step,
                   const Shape& shape) {
  const auto* const values = reinterpret_cast<const double*>(bytes.data());
  NDArray rows(shape, DType::float64);
  for (std::size_t i = 0; double& value : rows.overwrite<double>()) {
    value = values[(i / shape[0] * stored + i % shape[0]) * step];
    ++i;
  }
  return rows;
}

NDArray as_real_rows(const NDArray& trajectory) {
  if (!is_complex(trajectory.dtype())) return cast_on_host(trajectory, DType::float64);
  const NDArray wide = cast_on_host(trajectory, DType::complex128);
  const auto is_real = [](std::complex<double> value) { return value.imag() == 0; };
  if (wide.shape()[0] == 3 && std::ranges::all_of(wide.read<std::complex<double>>(), is_real))
    return first_rows(wide.read<std::byte>(), 3, 2, wide.shape());
  std::vector<std::size_t> lengths{2};
  lengths.insert(lengths.end(), wide.shape().begin(),
                 wide.shape().begin() + wide.shape().significant_rank());
  return first_rows(wide.read<std::byte>(), 2, 1, Shape(lengths));
}

}  // namespace

std::span<const std::string_view> names_of(TrajectoryUnit /*unused*/) {
  static constexpr std::array<std::string_view, 3> names{"fov", "pixel", "radian"};
  return names;
}

NDArray coordinates_of(const NDArray& trajectory) {
  const Shape& given = trajectory.shape();
  if (given.count() == 0 || (!is_complex(trajectory.dtype()) && given[0] > 3)) {
    throw UsageError(fmt::format(
        "the trajectory is {}; it must be 1 to 3 coordinates x samples x readouts, or complex",
        to_string(given)));
  }
  NDArray coordinates = as_real_rows(trajectory);
  const Shape shape = coordinates.shape();
  const auto values = coordinates.read<double>();
  const auto bad =
      std::ranges::find_if_not(values, [](double value) { return std::isfinite(value); });
  if (bad != values.end()) {
    throw UsageError(fmt::format(
        "the trajectory ({}) holds {} at ({})", to_string(shape), *bad,
        fmt::join(shape.position_of(static_cast<std::size_t>(bad - values.begin())), ",")));
  }
  if (shape[0] < 3 || extents_of(coordinates)[2] > 0) return coordinates;
  return first_rows(coordinates.read<std::byte>(), 3, 1, shape.with(0, 2));
}

std::vector<double> extents_of(const NDArray& coordinates) {
  std::vector<double> extents(coordinates.shape()[0]);
  for (std::size_t axis = 0; const double value : coordinates.read<double>()) {
    extents[axis] = std::max(extents[axis], std::abs(value));
    if (++axis == extents.size()) axis = 0;
  }
  return extents;
}

void to_cycles(NDArray& coordinates, TrajectoryUnit unit, const Shape& image) {
  std::vector<double> factors = extents_of(coordinates);
  for (std::size_t axis = 0; axis < factors.size(); ++axis) {
    const auto length = static_cast<double>(image[axis]);
    const double extent = std::exchange(factors[axis], unit == TrajectoryUnit::fov ? 1
                                                       : unit == TrajectoryUnit::pixel
                                                           ? length
                                                           : length / (2 * std::numbers::pi));
    if (extent * factors[axis] <= length / 2 + band_slack) continue;
    throw UsageError(
        fmt::format("the trajectory reaches {:.5g} on axis {}, and with the units {} the band of a "
                    "{} image ends "
                    "at {:.5g}; check the units and the image's size",
                    extent, axis, name_of(unit), to_string(image), length / 2 / factors[axis]));
  }
  for (std::size_t axis = 0; double& value : coordinates.update<double>()) {
    value *= factors[axis];
    if (++axis == factors.size()) axis = 0;
  }
}

}  // namespace ndcl
