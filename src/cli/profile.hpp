#pragma once

#include <optional>

#include "cli/command.hpp"
#include "core/atomic_file.hpp"
#include "ndcl/runtime/clapp.hpp"

namespace ndcl::cli {

/// The options --profile and --trace.
class Profile {
 public:
  static std::vector<Option> with_options(std::vector<Option> options);

  /// Throws if the trace cannot be written.
  explicit Profile(const Arguments& arguments);

  [[nodiscard]] AppOptions app_options() const { return {.profile = prints_ || trace_}; }
  void report(const std::vector<CLapp>& apps);

 private:
  bool prints_;
  std::string trace_path_;
  std::optional<AtomicFile> trace_;
};

}  // namespace ndcl::cli
