#include "system/files.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <string>
#include <utility>

#include "system/machine.hpp"
#include "system/posix/variants.hpp"

namespace ndcl::system {
namespace fs = std::filesystem;
namespace {

/// macOS refuses to move 2 GiB in one call.
constexpr std::size_t longest_transfer = std::size_t{1} << 30;

template <class Result>
Result checked(Result result) {
  if (result < 0) throw std::system_error(errno, std::generic_category());
  return result;
}

/// Takes pread or pwrite.
template <class Byte>
std::size_t transfer(auto call, std::intptr_t handle, std::size_t offset, std::span<Byte> bytes) {
  std::size_t done = 0;
  while (done < bytes.size()) {
    const ssize_t count =
        call(static_cast<int>(handle), &bytes[done],
             std::min(bytes.size() - done, longest_transfer), static_cast<off_t>(offset + done));
    if (count == 0) break;
    if (count > 0 || errno != EINTR) done += checked(count);
  }
  return done;
}

bool is_named(int descriptor, const fs::path& path) {
  struct stat opened {};
  struct stat named {};
  return fstat(descriptor, &opened) == 0 && stat(path.c_str(), &named) == 0 &&
         opened.st_ino == named.st_ino;
}

}  // namespace

File::File(const fs::path& path, Use use) {
  const int access = use == Use::read    ? O_RDONLY
                     : use == Use::write ? O_WRONLY
                                         : O_WRONLY | O_CREAT | O_EXCL;
  handle_ = checked(open(path.c_str(), access | O_CLOEXEC, use == Use::create ? 0666 : 0600));
}

File::File() {
  std::string name = fs::temp_directory_path() / "ndcl-XXXXXX";
  // A program that has it then writes at the start again once it is cleared.
  handle_ = checked(mkostemp(name.data(), O_APPEND | O_CLOEXEC));
  unlink(name.c_str());
}

File::~File() {
  if (handle_ >= 0) ::close(static_cast<int>(handle_));
}

std::size_t File::size() const {
  return std::max<off_t>(0, lseek(static_cast<int>(handle_), 0, SEEK_END));
}

std::size_t File::read_at(std::size_t offset, std::span<std::byte> into) const {
  return transfer(pread, handle_, offset, into);
}

void File::write_at(std::size_t offset, std::span<const std::byte> bytes) const {
  if (transfer(pwrite, handle_, offset, bytes) < bytes.size())
    throw std::system_error(std::make_error_code(std::errc::no_space_on_device));
}

void File::reserve(std::size_t offset, std::size_t bytes) const {
  const int result = reserve_blocks(static_cast<int>(handle_), offset, bytes);
  if (errno == ENOSPC || errno == EFBIG || errno == EDQUOT) checked(result);
}

void File::clear() const {
  checked(ftruncate(static_cast<int>(handle_), 0));
}

void File::sync() const {
  const int result = fsync(static_cast<int>(handle_));
  // EINVAL is from a file system that has no such call.
  if (errno != EINVAL) checked(result);
}

void File::close() {
  if (handle_ >= 0) checked(::close(static_cast<int>(std::exchange(handle_, -1))));
}

LockFile::LockFile(fs::path path) : path_(std::move(path)) {
  // Whoever had the turn before removes the file that we waited for.
  while (true) {
    const int file = checked(open(path_.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666));
    // Other users of the folder wait for it too, whatever our umask is.
    struct stat opened {};
    if (fstat(file, &opened) == 0 && opened.st_nlink == 1 && opened.st_size == 0)
      fchmod(file, 0666);
    handle_ = file;
    if (flock(file, LOCK_EX) == 0 ? is_named(file, path_) : errno != EINTR) return;
    close(file);
  }
}

LockFile::~LockFile() {
  unlink(path_.c_str());
  close(static_cast<int>(handle_));
}

FileVersion version_of(const fs::path& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return {};
  std::error_code absent;
  return {static_cast<std::int64_t>(status.st_ino), status.st_size,
          static_cast<std::int64_t>(last_write_time(path, absent).time_since_epoch().count())};
}

std::error_code rename(const fs::path& from, const fs::path& to) {
  std::error_code error;
  fs::rename(from, to, error);
  return error;
}

fs::path link_target(const fs::path& path) {
  std::error_code error;
  if (!is_symlink(path, error)) return path;
  const fs::path target = weakly_canonical(path, error);
  return error ? path : target;
}

bool is_write_protected(const fs::path& path) {
  return access(path.c_str(), W_OK) != 0 && errno != ENOENT;
}

// A file system without owners or modes refuses these calls, and then there is nothing to keep.
void copy_access(const fs::path& model, const fs::path& path, bool is_unfinished) {
  struct stat old {};
  if (stat(model.c_str(), &old) != 0) return;
  const int file = open(path.c_str(), O_WRONLY | O_NOFOLLOW | O_CLOEXEC);
  // Only root can give a file away, and only a member can give it to a group.
  const bool has_group = fchown(file, old.st_uid, old.st_gid) == 0 ||
                         fchown(file, static_cast<uid_t>(-1), old.st_gid) == 0;
  copy_access_list(has_group ? model : fs::path(), file);
  unsigned mode = old.st_mode & ALLPERMS;
  if (!has_group) mode &= ~(S_ISGID | S_IRWXG) | (mode & S_IRWXO) << 3;
  fchmod(file, static_cast<mode_t>(is_unfinished ? mode | S_IRUSR | S_IWUSR : mode));
  close(file);
}

Stream open_stream(const fs::path& path) {
  return {std::fopen(path.c_str(), "rbe"), [](std::FILE* stream) { std::fclose(stream); }};
}

void share_descriptor(int /*descriptor*/, const fs::path& /*path*/) {}

void remove_at_any_cost(const fs::path& path) {
  unlink(path.c_str());
}

std::optional<std::size_t> room_in(const fs::path& folder) {
  std::error_code error;
  const fs::space_info disk = space(folder, error);
  if (error || disk.capacity == 0) return std::nullopt;
  return geteuid() == 0 ? disk.free : disk.available;
}

bool forbids_programs(fs::path folder) {
  std::error_code absent;
  while (folder.has_relative_path() && !exists(folder, absent)) folder = folder.parent_path();
  return is_mounted_noexec(folder);
}

fs::path home_folder() {
  return environment("HOME");
}

fs::path private_folder() {
  const std::string temporary = environment("TMPDIR");
  const fs::path own =
      fs::path(temporary.empty() ? "/tmp" : temporary) / ("ndcl-" + std::to_string(geteuid()));
  mkdir(own.c_str(), S_IRWXU);
  struct stat found {};
  const bool is_private = lstat(own.c_str(), &found) == 0 && S_ISDIR(found.st_mode) &&
                          found.st_uid == geteuid() && (found.st_mode & (S_IRWXG | S_IRWXO)) == 0;
  return is_private ? own : fs::path();
}

char list_separator() {
  return ':';
}

}  // namespace ndcl::system
