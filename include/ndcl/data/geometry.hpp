#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ndcl/core/shape.hpp"

namespace ndcl::detail {
struct Fields;
}  // namespace ndcl::detail

#pragma GCC visibility push(default)
namespace ndcl {

/// What an axis stands for. `map` counts sets of coil maps, and `channel` colours or stains. ndcl
/// never guesses: an axis that neither the file nor the caller named is `unknown`.
enum class Axis { unknown, x, y, z, time, coil, slice, echo, map, channel };
std::span<const std::string_view> names_of(Axis);

enum class SpaceUnit { unknown, m, mm, um, nm, angstrom };
std::span<const std::string_view> names_of(SpaceUnit);

/// The last three are for a spectrum in the place of time.
enum class TimeUnit { unknown, s, ms, us, hz, ppm, rad_per_s };
std::span<const std::string_view> names_of(TimeUnit);

/// Whose coordinates an orientation gives, as in NIfTI. They grow to the subject's right, front and
/// top.
enum class World { scanner, aligned, talairach, mni152, other_template };
std::span<const std::string_view> names_of(World);

/// Where an array lies in the world, in the units of the spacing.
struct Orientation {
  using Vector = std::array<double, 3>;

  /// The centre of the first element.
  Vector origin{};
  /// The unit vectors along the axes named x, y and z.
  std::array<Vector, 3> directions{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  World world = World::scanner;

  bool operator==(const Orientation&) const = default;
};

/// What a header says that only its own format has a place for, such as a NIfTI file's qform,
/// intent and slice timing. Steps keep what they leave true, and `save` writes it. Assign {} to
/// drop it.
class HeaderFields {
 public:
  /// They take no part in comparing geometries.
  bool operator==(const HeaderFields& /*other*/) const { return true; }

 private:
  friend struct detail::Fields;
  std::shared_ptr<const detail::Fields> fields_;
};

/// What an image's axes mean. Nothing is known of an axis past the end of a list.
struct Geometry {
  std::vector<Axis> axes{};
  /// The distance between neighbours on each axis, or 0 where that is unknown.
  std::vector<double> spacing{};
  std::optional<Orientation> orientation{};
  SpaceUnit space_unit = SpaceUnit::unknown;
  TimeUnit time_unit = TimeUnit::unknown;
  /// For a table, whose rows lie along axis 0: the name of each place on axis 1.
  std::vector<std::string> columns{};
  /// The name of each place on the axis `channel`, or none.
  std::vector<std::string> channels{};
  HeaderFields header{};

  bool operator==(const Geometry&) const = default;
};

/// The number of the axis with a name, if there is one.
std::optional<std::size_t> find_axis(const std::vector<Axis>& axes, Axis wanted);

inline Axis name_at(const Geometry& geometry, std::size_t axis) {
  return axis < geometry.axes.size() ? geometry.axes[axis] : Axis::unknown;
}

inline std::optional<double> known_spacing(const Geometry& geometry, std::size_t axis) {
  if (axis >= geometry.spacing.size() || geometry.spacing[axis] == 0) return std::nullopt;
  return geometry.spacing[axis];
}

/// It is 1 where the spacing is unknown, for work that can count elements instead.
inline double spacing_at(const Geometry& geometry, std::size_t axis) {
  return known_spacing(geometry, axis).value_or(1);
}

/// The side of the subject that an axis mostly points to.
enum class Heading { unknown, right, left, anterior, posterior, superior, inferior };
std::span<const std::string_view> names_of(Heading);
Heading heading_at(const Geometry& geometry, std::size_t axis);

/// All that is known of an array before it has values.
struct ArrayInfo {
  ArraySpec spec;
  Geometry geometry{};

  bool operator==(const ArrayInfo&) const = default;
};

}  // namespace ndcl
#pragma GCC visibility pop
