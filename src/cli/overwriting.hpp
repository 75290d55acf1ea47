#pragma once

#include <set>

#include "command.hpp"
#include "ndcl/io/location.hpp"

namespace ndcl::cli {

/// Refuses an output that names a pair of files by its other half than one of the inputs does.
/// `words` are locations, or NAME=LOCATION.
void protect_pairs(const Location& output, const std::vector<std::string>& words);

/// What a command may write over. A script may, unless it says --no-clobber. A person at a terminal
/// is asked before a likely slip, unless they say --force.
class Overwriting {
 public:
  static std::vector<Option> with_options(std::vector<Option> options);

  explicit Overwriting(const Arguments& arguments);

  /// Throws FileError unless the output may be written. If that replaces a whole MAT file, the new
  /// one has the variables `written`. It may be a further input if it has the format of `inputs`.
  void confirm(const Location& output, const std::set<std::string>& written,
               const std::vector<std::string>& inputs) const;

 private:
  bool keeps_all_;
  bool asks_;
};

}  // namespace ndcl::cli
