#pragma once

#include <filesystem>

namespace ndcl {

/// Lets one thread or process at a time change a file. It locks a hidden file beside it, since the
/// file itself may not exist yet, is replaced by a rename, and has HDF5's own locks.
class FileLock {
 public:
  /// Waits for its turn. It does nothing on a file system without locks.
  explicit FileLock(const std::filesystem::path& guarded);
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  /// Removes the hidden file.
  ~FileLock();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  int descriptor_ = -1;
};

}  // namespace ndcl
