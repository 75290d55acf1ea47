#pragma once

#include <optional>
#include <string_view>

#include "ndcl/core/parameter_value.hpp"
#include "ndcl/data/geometry.hpp"

namespace ndcl {

struct Unit {
  bool is_time;
  /// In metres or seconds.
  double size;
};

/// By a name that a Length may have.
std::optional<Unit> find_unit(std::string_view name);

/// That of a geometry's spacing in space or in time, if it is known and not a spectrum's.
std::optional<Unit> spacing_unit(const Geometry& geometry, bool is_time);

/// Each restates the spacing, and the origin with it. Where the unit was unknown, it only names it.
void change_unit(Geometry& geometry, SpaceUnit wanted);
void change_unit(Geometry& geometry, TimeUnit wanted);

}  // namespace ndcl
