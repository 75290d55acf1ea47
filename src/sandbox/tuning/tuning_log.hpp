#pragma once

#include <fstream>
#include <map>

#include "sandbox/tuning/search.hpp"

namespace ndcl::detail {

/// A file with a line of JSON for each variant that has been tried, of this job and of others.
class TuningLog {
 public:
  /// An empty path keeps nothing. Throws FileError, also for a file that is no such log.
  TuningLog(const std::string& path, const KernelCall& call, const SandboxOptions& options);

  /// This job's, from earlier runs.
  [[nodiscard]] const std::map<VariantValues, Variant>& earlier() const { return earlier_; }

  /// Throws FileError.
  void add(const Variant& variant);

 private:
  std::filesystem::path path_;
  std::string job_;
  std::map<VariantValues, Variant> earlier_;
  std::ofstream file_;
};

}  // namespace ndcl::detail
