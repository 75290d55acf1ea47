#include "data/units.hpp"

#include <algorithm>
#include <array>

namespace ndcl {

std::optional<Unit> find_unit(std::string_view name) {
  using Entry = std::pair<std::string_view, Unit>;
  // Keyboards give either the micro sign or the Greek letter.
  static constexpr std::array<Entry, 11> units{{{"m", {false, 1}},
                                                {"cm", {false, 1e-2}},
                                                {"mm", {false, 1e-3}},
                                                {"um", {false, 1e-6}},
                                                {"\u00b5m", {false, 1e-6}},
                                                {"\u03bcm", {false, 1e-6}},
                                                {"nm", {false, 1e-9}},
                                                {"min", {true, 60}},
                                                {"s", {true, 1}},
                                                {"ms", {true, 1e-3}},
                                                {"us", {true, 1e-6}}}};
  const auto* const found = std::ranges::find(units, name, &Entry::first);
  return found == units.end() ? std::nullopt : std::optional(found->second);
}

std::optional<Unit> spacing_unit(const Geometry& geometry, bool is_time) {
  return find_unit(is_time ? name_of(geometry.time_unit) : name_of(geometry.space_unit));
}

}  // namespace ndcl
