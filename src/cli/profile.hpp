#pragma once

#include "command.hpp"
#include "ndcl/runtime/clapp.hpp"

namespace ndcl::cli {

/// The options --profile and --trace.
class Profile {
 public:
  static std::vector<Option> with_options(std::vector<Option> options);

  /// Throws if the trace cannot be written.
  explicit Profile(const Arguments& arguments);

  [[nodiscard]] AppOptions app_options() const {
    return {.profile = prints_ || !trace_path_.empty()};
  }
  void report(const std::vector<CLapp>& apps);

 private:
  bool prints_;
  std::string trace_path_;
};

}  // namespace ndcl::cli
