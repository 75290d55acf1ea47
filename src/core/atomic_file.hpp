#pragma once

#include <filesystem>
#include <string_view>

namespace ndcl {

[[noreturn]] void refuse_write(const std::filesystem::path& path, std::string_view cause);
[[noreturn]] void refuse_incomplete(const std::filesystem::path& path, std::string_view cause);

/// A temporary file beside its destination, which replaces the destination on `commit` and is
/// removed otherwise. A link is written through, and an existing file's permissions are kept.
class AtomicFile {
 public:
  /// Creates the empty temporary file, or throws FileError.
  explicit AtomicFile(const std::filesystem::path& destination);
  /// Joins the one that another process made, and will commit. Either removes it on a failure.
  AtomicFile(std::filesystem::path destination, std::filesystem::path temporary);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  [[nodiscard]] const std::filesystem::path& path() const { return temporary_; }

  /// Throws FileError if the file could not grow by this much.
  void check_room(std::size_t bytes) const;

  void commit();

  /// For a process that is about to end: removes every temporary file, and lets no thread make
  /// another.
  static void abandon_all();

 private:
  std::filesystem::path destination_;
  std::filesystem::path temporary_;
};

}  // namespace ndcl
