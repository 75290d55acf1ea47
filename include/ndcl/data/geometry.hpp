#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace ndcl {

/// What an axis stands for. `map` counts sets of coil maps. ndcl never guesses: an axis that
/// neither the file nor the caller named is `unknown`.
enum class Axis { unknown, x, y, z, time, coil, slice, echo, map };
std::span<const std::string_view> names_of(Axis);

/// Where an array lies in the scanner's or the world's coordinates, in the units of the spacing.
struct Orientation {
  using Vector = std::array<double, 3>;

  /// The centre of the first element.
  Vector origin{};
  /// The unit vectors along the axes named x, y and z.
  std::array<Vector, 3> directions{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

  bool operator==(const Orientation&) const = default;
};

/// What an image's axes mean. Axes past the end of a list are unknown and have the spacing 1.
struct Geometry {
  std::vector<Axis> axes{};
  /// The distance between neighbours on each axis: millimetres in space, seconds in time.
  std::vector<double> spacing{};
  std::optional<Orientation> orientation{};

  bool operator==(const Geometry&) const = default;
};

/// The number of the axis with a name, if there is one.
std::optional<std::size_t> find_axis(const std::vector<Axis>& axes, Axis wanted);

}  // namespace ndcl
