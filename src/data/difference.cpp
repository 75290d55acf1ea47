#include "ndcl/data/difference.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <optional>
#include <vector>

#include "core/wide_real.hpp"
#include "data/axes.hpp"
#include "data/meeting.hpp"
#include "data/views.hpp"
#include "ndcl/core/error.hpp"
#include "ndcl/data/statistics.hpp"

namespace ndcl {
namespace {

struct Value {
  WideReal real;
  double imaginary;
};

constexpr std::size_t block = 4096;

std::vector<Value> widen(const NDArray& array, const std::byte* bytes, std::size_t first) {
  std::vector<Value> wide(std::min(block, array.count() - first));
  dispatch(array.dtype(), [&]<class T>(T /*unused*/) {
    std::ranges::transform(std::span(reinterpret_cast<const T*>(bytes) + first, wide.size()),
                           wide.begin(), [](T value) -> Value {
                             if constexpr (std::is_arithmetic_v<T>) {
                               return {value, 0};
                             } else {
                               return {value.real(), value.imag()};
                             }
                           });
  });
  return wide;
}

double gap(WideReal a, WideReal b) {
  if (a == b || (std::isnan(a.rounded()) && std::isnan(b.rounded()))) return 0;
  const double apart = (a - b).rounded();
  return std::isnan(apart) ? std::numeric_limits<double>::infinity() : apart;
}

double distance_between(const Value& a, const Value& b) {
  const double real = gap(a.real, b.real);
  return a.imaginary == b.imaginary ? std::abs(real)
                                    : std::hypot(real, gap(a.imaginary, b.imaginary));
}

double largest_magnitude(const NDArray& array) {
  const Statistics statistics(array);
  return std::isnan(statistics.max) ? 0 : std::max(-statistics.min, statistics.max);
}

std::string format_value(Value value, DType dtype) {
  if (is_integer(dtype)) {
    return value.real < 0 ? fmt::to_string(value.real.as<std::int64_t>())
                          : fmt::to_string(value.real.as<std::uint64_t>());
  }
  const int digits = real_of(dtype) == DType::float32 ? 9 : 17;
  const std::string real = fmt::format("{:.{}g}", value.real.rounded(), digits);
  return is_complex(dtype) ? fmt::format("{}{:+.{}g}i", real, value.imaginary, digits) : real;
}

void flip_in_place(NDArray& array, std::size_t axis) {
  const std::size_t run = array.shape().stride(axis) * size_of(array.dtype());
  const std::size_t length = array.shape()[axis];
  const auto bytes = array.update<std::byte>();
  for (std::size_t start = 0; start < bytes.size(); start += run * length) {
    std::byte* const first = &bytes[start];
    for (std::size_t i = 0; i < length / 2; ++i)
      std::swap_ranges(first + i * run, first + (i + 1) * run, first + (length - 1 - i) * run);
  }
}

}  // namespace

NDArray laid_out_like(const XData& array, const ArrayInfo& reference) {
  const ArrayInfo own{array.array().spec(), array.geometry()};
  const AxisPlacement placement = place_operand(own, reference, {GridMatch::same_place});
  const std::vector<double> ratios =
      spacing_ratios(own.geometry, reference.geometry, placement.along);
  for (const std::size_t axis : long_axes(own.spec.shape)) {
    if (ratios[axis] == 1) continue;
    throw UsageError(fmt::format("its spacing along axis {} is {:.4g} times the other's", axis,
                                 1 / ratios[axis]));
  }
  const AxisOrder order = placement.order(0);
  if (std::ranges::is_sorted(order) && placement.flipped.empty())
    return detail::Views::of(array.array());
  NDArray moved(reordered(own.spec.shape, order), own.spec.dtype);
  std::ranges::copy(rearranged(array.array(), order, moved.shape()).bytes(),
                    moved.overwrite<std::byte>().begin());
  for (const std::size_t axis : placement.flipped) flip_in_place(moved, placement.along[axis]);
  return moved;
}

Difference::Difference(const NDArray& array, const NDArray& reference, double tolerance,
                       std::optional<double> absolute) {
  const auto array_bytes = array.read<std::byte>();
  const auto reference_bytes = reference.read<std::byte>();
  const bool is_by_element = absolute && tolerance > 0;
  std::optional<double> least_unit;
  double worst_distance = 0;
  std::size_t index = 0;
  const std::size_t element_bytes = size_of(reference.dtype());
  for (std::size_t first = 0; first < reference.count(); first += block) {
    if (array.dtype() == reference.dtype() &&
        std::memcmp(&array_bytes[first * element_bytes], &reference_bytes[first * element_bytes],
                    std::min(block, reference.count() - first) * element_bytes) == 0) {
      continue;
    }
    if (!least_unit)
      least_unit = is_by_element ? *absolute / tolerance : largest_magnitude(reference);
    const std::vector<Value> ours = widen(array, array_bytes.data(), first);
    const std::vector<Value> theirs = widen(reference, reference_bytes.data(), first);
    for (std::size_t i = 0; i < ours.size(); ++i) {
      const double distance = distance_between(ours[i], theirs[i]);
      if (distance == 0) continue;
      const double own = is_by_element ? distance_between(theirs[i], {}) : 0;
      const double unit = std::max(*least_unit, std::isfinite(own) ? own : 0);
      if (distance > std::max(tolerance * unit, absolute.value_or(0))) ++count;
      if (std::pair(distance / unit, distance) <= std::pair(share, worst_distance)) continue;
      share = distance / unit;
      worst_distance = distance;
      index = first + i;
    }
  }
  if (worst_distance == 0) return;
  worst = fmt::format(
      "{} difference {:.3g}, or {:.3g} of {}, at ({}): {} against {}",
      is_by_element ? "worst" : "largest", worst_distance, share,
      is_by_element ? "its scale" : "the reference's largest magnitude",
      fmt::join(array.shape().position_of(index), ","),
      format_value(widen(array, array_bytes.data(), index).front(), array.dtype()),
      format_value(widen(reference, reference_bytes.data(), index).front(), reference.dtype()));
}

}  // namespace ndcl
