#include "data/axes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "ndcl/core/error.hpp"
#include "ndcl/core/shape.hpp"

namespace ndcl {

std::span<const std::string_view> names_of(Axis /*unused*/) {
  static constexpr std::array<std::string_view, 10> names{
      "unknown", "x", "y", "z", "time", "coil", "slice", "echo", "map", "channel"};
  return names;
}

std::span<const std::string_view> names_of(SpaceUnit /*unused*/) {
  static constexpr std::array<std::string_view, 4> names{"unknown", "m", "mm", "um"};
  return names;
}

std::span<const std::string_view> names_of(TimeUnit /*unused*/) {
  static constexpr std::array<std::string_view, 7> names{"unknown", "s",   "ms",   "us",
                                                         "Hz",      "ppm", "rad/s"};
  return names;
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

}  // namespace ndcl
