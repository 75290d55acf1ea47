#pragma once

#include <set>

#include "command.hpp"
#include "ndcl/io/array_writer.hpp"
#include "ndcl/io/location.hpp"

namespace ndcl::cli {

/// Refuses an output that names a pair of files by its other half than one of the inputs does.
/// `words` are locations, or NAME=LOCATION.
void protect_pairs(const Location& output, const std::vector<std::string>& words);

/// Refuses an output that would replace an array that such words name, unless that is `in_place`.
/// The array that it saves is called `name`.
void protect_operands(const ArrayWriter& output, const std::string& name,
                      const std::vector<std::string>& words, const Location& in_place = {});

/// What a command may write over. A script may, unless it says --no-clobber. A person at a terminal
/// is asked before a likely slip, unless they say --force.
class Overwriting {
 public:
  static std::vector<Option> with_options(std::vector<Option> options);

  explicit Overwriting(const Arguments& arguments);

  /// Throws FileError unless the output may be written, which in a MAT or HDF5 file means the
  /// variables `written`. It may be a further input if it has the format of `inputs`.
  void confirm(const Location& output, const std::set<std::string>& written,
               const std::vector<std::string>& inputs) const;

 private:
  bool keeps_all_;
  bool asks_;
};

}  // namespace ndcl::cli
