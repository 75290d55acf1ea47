#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <vector>

#include "io/ismrmrd/acquisitions.hpp"
#include "io/ismrmrd/header.hpp"
#include "ndcl/core/shape.hpp"

namespace ndcl {

/// The readouts of an ISMRMRD file by their purpose, without their scanner's habits: each runs
/// forwards, has the right sign, and counts its slice in the order of their positions.
struct RawScan {
  /// The encodings that have readouts for imaging, or else the first. Each throws UsageError.
  static std::set<std::size_t> encodings(const std::filesystem::path& path,
                                         const std::string& group);
  RawScan(const std::filesystem::path& path, const std::string& group, std::size_t encoding);

  ScanHeader header{};
  std::vector<RawReadout> imaging;
  std::vector<RawReadout> calibration;
  std::vector<RawReadout> noise;
  std::vector<std::string> notes;
};

/// The places of readouts along time, slice and echo.
class FrameNumbers {
 public:
  explicit FrameNumbers(const std::vector<RawReadout>& readouts);

  /// With the length 1 for space and for the coils.
  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] Position of(const RawReadout& readout) const;

  /// Whether readouts that differ only in their user's counters are further echoes.
  [[nodiscard]] bool counts_users() const { return !users_.empty(); }

 private:
  std::size_t phases_ = 1;
  std::size_t contrasts_ = 1;
  std::size_t sets_ = 1;
  std::map<decltype(RawReadout::Counters::user), std::size_t> users_;
  Shape shape_;
};

/// The samples that are not to be discarded.
std::size_t kept_samples(const RawReadout& readout);

}  // namespace ndcl
