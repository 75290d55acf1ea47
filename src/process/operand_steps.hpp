#pragma once

#include <string>
#include <vector>

#include "data/meeting.hpp"
#include "ndcl/core/parameters.hpp"

// The steps, as text, that bring an operand into line with the data. Each is empty if there is
// nothing to do.

namespace ndcl::detail {

std::string permuting(const AxisOrder& order);

/// Flips and permutes an operand of that rank.
std::string placing(const AxisPlacement& placement, std::size_t rank);

struct Respacing {
  std::string steps;
  /// That of their result.
  std::vector<double> spacing{};
};

/// Resamples a PSF or a frame, whose axes lie along those of the data, to the data's spacing. A
/// frame gets the data's lengths. Throws UsageError for any other window with another spacing.
Respacing respacing(const ArrayInfo& operand, const ArrayInfo& data,
                    const std::vector<std::size_t>& along, Pairing pairing);

}  // namespace ndcl::detail
