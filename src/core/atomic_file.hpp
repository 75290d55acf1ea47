#pragma once

#include <filesystem>
#include <list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "system/files.hpp"

namespace ndcl {

[[noreturn]] void refuse_write(const std::filesystem::path& path, std::string_view cause);
[[noreturn]] void refuse_incomplete(const std::filesystem::path& path, std::string_view cause);

/// While it lives, this thread's commits only queue their files, and its own `commit` moves all of
/// them into place or none. It keeps out others who update those destinations.
class FileBatch {
 public:
  explicit FileBatch(const std::vector<std::filesystem::path>& destinations);
  FileBatch(const FileBatch&) = delete;
  FileBatch& operator=(const FileBatch&) = delete;
  ~FileBatch();

  /// The old files go aside in the reverse order, and the new ones come in the order of the queue.
  void commit();

 private:
  friend class AtomicFile;
  struct Queued {
    std::filesystem::path temporary;
    std::filesystem::path destination;
    /// What an update found at the destination.
    std::optional<system::FileVersion> version;
  };

  Queued* find(const std::filesystem::path& destination);

  std::list<system::LockFile> locks_;
  std::vector<Queued> queue_;
};

/// A temporary file beside its destination, which replaces the destination on `commit` and is
/// removed otherwise. A link is written through. From the start it has an existing file's owner,
/// group and permissions, as far as the user may give them.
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

  /// For a file that takes over from the old one's contents. It waits for others who do that, and
  /// makes them wait until it is destroyed. If the old one changes all the same, `commit` refuses.
  void begin_update();

  /// The file that it takes over from: the destination, or what a batch has queued for that.
  [[nodiscard]] std::filesystem::path predecessor() const;

  /// Each throws FileError: if the disk lacks this much, or if the file could not grow by it.
  void check_space(std::size_t bytes) const;
  void check_room(std::size_t bytes) const;

  /// If it is to replace a file, waits until what this machine wrote is on the disk. `commit` does.
  void flush() const;

  void commit();

  /// Commits both or neither. The header is absent meanwhile, so that even a killed process leaves
  /// no values under the wrong one.
  void commit_with_header(AtomicFile& header);

  /// For a process that is about to end: lets a commit finish, removes every temporary file, and
  /// lets no thread make or commit another.
  static void abandon_all();

 private:
  std::filesystem::path destination_;
  std::filesystem::path temporary_;
  std::optional<system::LockFile> lock_;
  /// What `begin_update` found at the destination.
  std::optional<system::FileVersion> version_;
};

}  // namespace ndcl
