#pragma once

#include "cli/command.hpp"
#include "io/location.hpp"

namespace ndcl::cli {

/// The files of a command that makes one array from another.
class InOut {
 public:
  /// Puts IN and OUT before a command's own options, and how to read and write them after.
  static std::vector<Option> around(std::vector<Option> options);

  /// Throws, before anything is read, if OUT cannot be written.
  explicit InOut(const Arguments& arguments);

  XData load();

  /// Call it after `load`. Returns "OUT (its shape and type)".
  std::string save(const XData& result);

 private:
  Location in_;
  Location out_;
  LoadOptions load_options_;
  SaveOptions save_options_;
  Shape input_shape_;
  std::vector<XData> companions_;
};

}  // namespace ndcl::cli
