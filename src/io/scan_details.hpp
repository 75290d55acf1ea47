#pragma once

#include <functional>
#include <string>
#include <vector>

#include "ndcl/data/kdata.hpp"

namespace ndcl {

/// What a file of raw MRI data says besides its samples.
struct ScanDetails {
  /// Gives k-space on the file's own axes what the file has for it, such as a trajectory. That
  /// stays in the file's units unless it is to find them.
  std::function<void(KData&, bool finds_units)> complete{};
  bool needs_trajectory = false;
  bool is_whitened = false;
  /// Of the image, on the k-space's axes, as if it had one element along x, y and z: the spacing
  /// there is the field of view, and the origin is the first slice's centre.
  Geometry geometry{};
  /// The share of the encoded field of view that is wanted along x, y and z.
  std::array<double, 3> wanted_share{1, 1, 1};
  /// A line for each thing that was left out or joined.
  std::vector<std::string> notes{};
};

}  // namespace ndcl
