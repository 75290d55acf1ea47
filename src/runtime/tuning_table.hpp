#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <utility>

#include "ndcl/runtime/device.hpp"
#include "runtime/tuning.hpp"

namespace ndcl::detail {

/// The file in which `ndcl tune` leaves its winners, for any number of devices.
class TuningTable {
 public:
  /// A missing file is an empty table. So is one that cannot be used, which `problem` explains.
  explicit TuningTable(std::filesystem::path file);

  [[nodiscard]] const std::string& problem() const { return problem_; }
  [[nodiscard]] TuningValues& values_for(const Device& device);

  /// A file with a problem is first kept as FILE.old. Throws FileError.
  void save() const;

 private:
  void read();

  std::filesystem::path file_;
  std::string problem_;
  /// By platform and device name.
  std::map<std::pair<std::string, std::string>, TuningValues> devices_;
};

std::filesystem::path default_tuning_file();

}  // namespace ndcl::detail
