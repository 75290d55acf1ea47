#pragma once

#include <hdf5.h>

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace ndcl {

/// What ndcl uses of an ISMRMRD header's encoding. Converters write much that the schema
/// forbids, so nothing else is looked at.
struct ScanHeader {
  /// One for each encoding, and at least one. Throws UsageError. Hold a Hdf5Scope.
  static std::vector<ScanHeader> read(hid_t file, const std::string& group);

  struct Space {
    std::array<std::size_t, 3> matrix;
    /// In mm; 0 if it is not known.
    std::array<double, 3> field;
  };

  Space encoded;
  Space reconstructed;
  /// The counter at which frequency 0 lies, for y and z.
  std::array<std::optional<long>, 3> centres;
  bool is_cartesian;
  bool is_echo_planar;
  bool has_separate_calibration;
  /// Whether every other line along y or z has the wrong sign, as GE's scanners leave it.
  std::array<bool, 3> alternates;
};

}  // namespace ndcl
