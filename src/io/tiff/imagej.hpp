#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "ndcl/data/geometry.hpp"

namespace ndcl {

/// What ImageJ keeps in a TIFF's first description. Pages run through channels, slices and frames,
/// the first fastest.
struct Hyperstack {
  std::size_t channels = 1;
  std::size_t slices = 1;
  std::size_t frames = 1;
  double slice_spacing = 1;
  double frame_interval = 1;
  SpaceUnit space_unit = SpaceUnit::unknown;
  TimeUnit time_unit = TimeUnit::unknown;
};

/// Empty if the text is not ImageJ's. Throws UsageError for a count that is not one.
std::optional<Hyperstack> parse_hyperstack(std::string_view description);
std::string format_hyperstack(const Hyperstack& stack);

}  // namespace ndcl
