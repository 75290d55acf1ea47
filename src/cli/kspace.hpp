#pragma once

#include <chrono>

#include "cli/command.hpp"
#include "data/part.hpp"
#include "io/location.hpp"
#include "ndcl/runtime/clapp.hpp"

namespace ndcl::cli {

/// The files of a command that makes something of k-space.
class KspaceFiles {
 public:
  /// Puts KSPACE and OUT before a command's own options, and how to read and write them after.
  static std::vector<Option> around(std::vector<Option> options);

  /// Throws, before anything is read, if OUT cannot be written.
  explicit KspaceFiles(const Arguments& arguments);

  /// Throws if OUT would replace the input that an option names.
  void protect(const std::string& option, std::string_view what) const;

  /// Throws unless OUT may be written over.
  void confirm();

  /// With its axes and its mask. Given `samples`, it may set that, and leave the values in the
  /// file.
  [[nodiscard]] KData load(PartReader* samples = nullptr) const;

  /// Adds the maps in a file, if one is named, and compresses the coils if that is asked for.
  [[nodiscard]] KData prepare(const CLapp& app, KData kspace, const std::string& maps = "") const;

  /// Says on stderr what it wrote.
  void save(const XData& result, const std::string& workers) const;

 private:
  const Arguments& arguments_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  Location out_;
  SaveOptions save_options_;
};

}  // namespace ndcl::cli
