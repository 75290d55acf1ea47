#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include "reference/reference.hpp"

namespace ndcl::test {

using Exact = long double;
constexpr Exact nan_value = std::numeric_limits<Exact>::quiet_NaN();

/// Folds a position back step by step, as one would on paper.
inline std::optional<long> fold(long i, long length, Border border) {
  // Whole periods change nothing, and would be thousands of steps.
  if (border == Border::wrap || border == Border::reflect) i %= 2 * length;
  if (border == Border::mirror && length > 1) i %= 2 * length - 2;
  while (i < 0 || i >= length) {
    if (border == Border::shrink || border == Border::constant) return std::nullopt;
    if (border == Border::nearest || length == 1) return i < 0 ? 0 : length - 1;
    if (border == Border::wrap) i += i < 0 ? length : -length;
    if (border == Border::reflect) i = i < 0 ? -1 - i : 2 * length - 1 - i;
    if (border == Border::mirror) i = i < 0 ? -i : 2 * length - 2 - i;
  }
  return i;
}

template <class T>
T on_axis(const PerAxis<T>& parameter, const Shape& shape, std::size_t axis, T otherwise) {
  const std::vector<T>& values = parameter.values();
  if (values.size() == 1) return shape[axis] > 1 ? values[0] : otherwise;
  return axis < values.size() ? values[axis] : otherwise;
}

inline bool is_listed(const std::vector<int>& axes, std::size_t axis) {
  return axes.empty() || std::ranges::count(axes, static_cast<int>(axis)) > 0;
}

inline bool is_nan(Wide value) {
  return std::isnan(value.real()) || std::isnan(value.imag());
}

inline Exact finite_magnitude(Wide value) {
  const auto part = [](Exact x) { return std::isfinite(x) ? std::abs(x) : 0; };
  return std::max(part(value.real()), part(value.imag()));
}

/// The statistics of some values.
struct Sample {
  std::vector<Wide> values;

  void add(Wide value, NanPolicy nan) {
    if (nan == NanPolicy::propagate || !is_nan(value)) values.push_back(value);
  }
  [[nodiscard]] Exact count() const { return static_cast<Exact>(values.size()); }
  [[nodiscard]] Exact largest() const;
  [[nodiscard]] Wide sum() const;
  [[nodiscard]] Wide mean() const { return sum() / count(); }
  [[nodiscard]] Exact squares_about(Wide centre) const;
  [[nodiscard]] Exact deviation() const;
  /// The real value at a share of the sorted values, from 0 to 1.
  [[nodiscard]] Exact ranked(Exact share) const;
};

/// The index into an array that is broadcast to `position`.
inline std::size_t broadcast_index(const Shape& shape, Position position) {
  for (std::size_t axis = 0; axis < position.size(); ++axis) position[axis] %= shape[axis];
  return shape.index_of(position);
}

}  // namespace ndcl::test
