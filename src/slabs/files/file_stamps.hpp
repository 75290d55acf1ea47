#pragma once

#include <filesystem>
#include <map>

#include "system/files.hpp"

namespace ndcl::detail {

/// Tells whether the files of an array are as they were.
class FileStamps {
 public:
  explicit FileStamps(const std::filesystem::path& path) { add(path); }

  /// With the files in it if it is a folder, and the other file if it is one of a pair.
  void add(const std::filesystem::path& path);

  /// Throws FileError if one has been written to, replaced or removed.
  void check() const;

 private:
  std::map<std::filesystem::path, system::FileVersion> stamps_;
};

}  // namespace ndcl::detail
