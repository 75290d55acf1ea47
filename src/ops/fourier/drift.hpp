#pragma once

#include <vector>

#include "ndcl/core/shape.hpp"

// A frame that has drifted far shares too little with the reference to show a peak, and a shift
// beyond half of it looks like one to the other side. Its neighbour still tells where it is.

namespace ndcl::detail {

/// What a correlation has found for each frame.
struct MeasuredShifts {
  /// The axes of a frame x frames.
  std::vector<double> shifts;
  std::vector<double> peaks;
};

/// Whether any of the shifts is so large that it cannot be taken on trust.
bool has_drifted(const std::vector<double>& shifts, const Shape& frame);

/// From the shifts against the reference, and those against the frame before. Throws SolverError
/// where the trail is lost.
std::vector<double> follow_drift(const MeasuredShifts& direct, const MeasuredShifts& steps,
                                 const Shape& frame);

}  // namespace ndcl::detail
