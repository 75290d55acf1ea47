#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <system_error>

namespace ndcl::system {

/// An open file, which threads may use at once. It keeps nobody from replacing or removing the
/// file, and no other program inherits it. Whatever fails throws std::system_error.
class File {
 public:
  /// The last two fail if the file exists. A private one is for its owner alone.
  enum class Use { read, write, create, create_private };

  File(const std::filesystem::path& path, Use use);
  /// One without a name, which takes what a program prints.
  File();
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File();

  [[nodiscard]] std::intptr_t handle() const { return handle_; }
  [[nodiscard]] std::size_t size() const;

  /// Gives how many bytes it read, which are fewer only at the end of the file.
  [[nodiscard]] std::size_t read_at(std::size_t offset, std::span<std::byte> into) const;
  /// Up to that many bytes from its start.
  [[nodiscard]] std::string text(std::size_t most = std::string::npos) const {
    std::string all(std::min(size(), most), '\0');
    all.resize(read_at(0, std::as_writable_bytes(std::span(all))));
    return all;
  }
  void write_at(std::size_t offset, std::span<const std::byte> bytes) const;
  /// Takes the room on the disk, where the file system can do that without writing.
  void reserve(std::size_t offset, std::size_t bytes) const;
  void clear() const;
  /// Waits until what was written is on the disk.
  void sync() const;
  /// Some file systems report a full disk only now.
  void close();

 private:
  std::intptr_t handle_ = -1;
};

/// A file that one thread or process at a time holds, and that is removed when it is let go.
class LockFile {
 public:
  /// Waits for its turn, or throws std::system_error. A file system without locks gives it at once.
  explicit LockFile(std::filesystem::path path);
  LockFile(const LockFile&) = delete;
  LockFile& operator=(const LockFile&) = delete;
  ~LockFile();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  std::intptr_t handle_ = -1;
};

/// Differs once a file has been written or replaced. It is all zeros if there is none.
using FileVersion = std::array<std::int64_t, 3>;
FileVersion version_of(const std::filesystem::path& path);

/// Renames a file, in the place of any that has the name, even one that a `File` has open.
std::error_code rename(const std::filesystem::path& from, const std::filesystem::path& to);

/// What a link leads to in the end, and otherwise the path itself.
std::filesystem::path link_target(const std::filesystem::path& path);

bool is_write_protected(const std::filesystem::path& path);

/// Gives a file the owner, group, mode and access list of `model`, as far as the user may. Another
/// group gets no more than anyone does. With `is_unfinished`, the owner may also read and write it.
void copy_access(const std::filesystem::path& model, const std::filesystem::path& path,
                 bool is_unfinished);

/// For a library that reads a stream. It is binary, and null if the file cannot be opened.
using Stream = std::unique_ptr<std::FILE, void (*)(std::FILE*)>;
Stream open_stream(const std::filesystem::path& path);

/// Lets a file that a library has opened to read be replaced, as one that a `File` has open.
void share_descriptor(int descriptor, const std::filesystem::path& path);

/// For a process that is about to end: removes a file, even from under a library that writes it.
void remove_at_any_cost(const std::filesystem::path& path);

/// What this user can still write. Some network file systems do not say.
std::optional<std::size_t> room_in(const std::filesystem::path& folder);

/// Whether it is on a disk that is mounted noexec. It need not exist yet.
bool forbids_programs(std::filesystem::path folder);

/// False for a shared library that was cut short, where the system's format shows that.
bool is_whole_library(std::string_view bytes);

/// The folders of this user. Each is empty if there is none.
std::filesystem::path home_folder();
std::filesystem::path cache_folder();
std::filesystem::path settings_folder();
/// One for ndcl among the temporary files, which nobody else can enter.
std::filesystem::path private_folder();

/// What stands between the folders of a list such as PATH.
char list_separator();

}  // namespace ndcl::system
