#include "data/axes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "ndcl/core/error.hpp"

namespace ndcl {

std::span<const std::string_view> names_of(Axis /*unused*/) {
  static constexpr std::array<std::string_view, 10> names{
      "unknown", "x", "y", "z", "time", "coil", "slice", "echo", "map", "channel"};
  return names;
}

std::span<const std::string_view> names_of(SpaceUnit /*unused*/) {
  static constexpr std::array<std::string_view, 6> names{"unknown", "m",  "mm",
                                                         "um",      "nm", "angstrom"};
  return names;
}

std::span<const std::string_view> names_of(TimeUnit /*unused*/) {
  static constexpr std::array<std::string_view, 7> names{"unknown", "s",   "ms",   "us",
                                                         "Hz",      "ppm", "rad/s"};
  return names;
}

std::span<const std::string_view> names_of(World /*unused*/) {
  static constexpr std::array<std::string_view, 5> names{"scanner", "aligned", "talairach",
                                                         "mni152", "other_template"};
  return names;
}

std::span<const std::string_view> names_of(Heading /*unused*/) {
  static constexpr std::array<std::string_view, 7> names{
      "unknown", "right", "left", "anterior", "posterior", "superior", "inferior"};
  return names;
}

Heading heading_at(const Geometry& geometry, std::size_t axis) {
  const Axis name = name_at(geometry, axis);
  if (!geometry.orientation || !is_spatial(name)) return Heading::unknown;
  const auto& direction = geometry.orientation->directions.at(index_in_space(name));
  const auto main =
      std::ranges::max_element(direction, {}, [](double part) { return std::abs(part); });
  return static_cast<Heading>(2 * (main - direction.begin()) + (*main < 0 ? 2 : 1));
}

std::optional<std::size_t> find_axis(const std::vector<Axis>& axes, Axis wanted) {
  const auto found = std::ranges::find(axes, wanted);
  if (found == axes.end()) return std::nullopt;
  return static_cast<std::size_t>(found - axes.begin());
}

void check_axes(const std::vector<Axis>& axes) {
  if (axes.size() > Shape::max_rank) {
    throw UsageError(fmt::format("{} axes are named, but an array has at most {}", axes.size(),
                                 Shape::max_rank));
  }
  for (const Axis axis : axes) {
    if (axis != Axis::unknown && std::ranges::count(axes, axis) > 1) {
      throw UsageError(
          fmt::format("two axes are named {}; each name may be used once", name_of(axis)));
    }
  }
}

void check_time_axes(const std::vector<Axis>& axes) {
  check_axes(axes);
  for (const Axis axis : axes) {
    if (axis == Axis::time || axis == Axis::echo || axis == Axis::channel) continue;
    throw UsageError(
        fmt::format("an axis of time is named time, echo or channel, and not {}", name_of(axis)));
  }
}

std::vector<std::size_t> long_axes(const Shape& shape) {
  std::vector<std::size_t> axes;
  for (std::size_t axis = 0; axis < shape.rank(); ++axis) {
    if (shape[axis] != 1) axes.push_back(axis);
  }
  return axes;
}

std::size_t last_axis(const Shape& shape) {
  return std::max<std::size_t>(1, shape.significant_rank()) - 1;
}

Shape without_lengths(Shape shape, const std::vector<std::size_t>& axes) {
  for (const std::size_t axis : axes) shape = shape.with(axis, 1);
  return shape;
}

bool has_names(const Geometry& geometry) {
  return std::ranges::count(geometry.axes, Axis::unknown) < std::ssize(geometry.axes);
}

std::vector<std::size_t> axes_in_space(const Geometry& geometry) {
  std::vector<std::size_t> axes;
  for (std::size_t axis = 0; axis < geometry.axes.size(); ++axis) {
    if (is_spatial(geometry.axes[axis])) axes.push_back(axis);
  }
  return axes;
}

std::string describe_axes(const ArrayInfo& array) {
  const Shape& shape = array.spec.shape;
  if (!has_names(array.geometry)) return to_string(shape);
  std::vector<std::string_view> names(shape.rank());
  for (std::size_t axis = 0; axis < names.size(); ++axis)
    names[axis] = name_of(name_at(array.geometry, axis));
  return fmt::format("{} ({})", to_string(shape), fmt::join(names, ","));
}

std::vector<Axis> kspace_axes(const Shape& shape, const std::vector<Axis>& stored,
                              std::vector<Axis> given) {
  const std::vector<std::size_t> places = long_axes(shape);
  if (given.empty() && !stored.empty()) return stored;
  if (given.empty() && places.size() <= 2) given = {Axis::x, Axis::y};
  if (given.empty()) {
    throw UsageError(
        fmt::format("nothing says what the axes of the {} k-space are, among x, y, z, coil, time, "
                    "slice and echo; name the k-space's axes",
                    to_string(shape)));
  }
  if (given.size() < places.size())
    throw UsageError(fmt::format("the axes have {} names, and the k-space is {}", given.size(),
                                 to_string(shape)));
  return on_long_axes(shape, std::move(given), Axis::unknown);
}

}  // namespace ndcl
