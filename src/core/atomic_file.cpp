#include "core/atomic_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <mutex>
#include <random>
#include <set>
#include <system_error>
#include <utility>
#include <vector>

#include "core/file_access.hpp"
#include "core/text.hpp"
#include "ndcl/core/error.hpp"

namespace ndcl {
namespace fs = std::filesystem;
namespace {

/// Renames hold it too, so that a signal waits for them.
std::mutex temporaries_mutex;
std::set<fs::path> temporaries;

thread_local FileBatch* open_batch = nullptr;

void remember(const fs::path& temporary) {
  const std::scoped_lock lock(temporaries_mutex);
  temporaries.insert(temporary);
}

void discard(const fs::path& temporary) {
  std::error_code ignored;
  fs::remove(temporary, ignored);
  const std::scoped_lock lock(temporaries_mutex);
  temporaries.erase(temporary);
}

fs::path real_path(const fs::path& path) {
  std::error_code error;
  const fs::path real = fs::weakly_canonical(fs::absolute(path, error), error);
  return error ? path : real;
}

/// Differs once the file has been written or replaced. Empty if there is none.
std::string version_of(const fs::path& path) {
  struct stat file {};
  if (stat(path.c_str(), &file) != 0) return "";
  return fmt::format("{} {} {}.{}", file.st_ino, file.st_size, file.st_mtim.tv_sec,
                     file.st_mtim.tv_nsec);
}

void check_unchanged(const fs::path& destination, const std::optional<std::string>& version) {
  if (!version || *version == version_of(destination)) return;
  refuse_write(destination,
               "another program changed it meanwhile, and that would be lost; try again");
}

struct Rename {
  fs::path from;
  fs::path to;
  /// The one to name in an error.
  fs::path destination;
};

/// Does all of them, or else undoes those that it did.
void rename_all(const std::vector<Rename>& renames) {
  std::error_code error;
  std::size_t done = 0;
  for (; done < renames.size(); ++done) {
    fs::rename(renames[done].from, renames[done].to, error);
    if (error) break;
  }
  if (!error) return;
  const std::string cause = error.message();
  const fs::path& destination = renames[done].destination;
  for (; done > 0; --done) {
    fs::rename(renames[done - 1].to, renames[done - 1].from, error);
    // Going on could put the old header over the new values.
    if (error) refuse_write(destination, cause + "; the old files are kept as .ndcl-*.old.*");
  }
  refuse_write(destination, cause);
}

}  // namespace

void refuse_write(const fs::path& path, std::string_view cause) {
  throw FileError(fmt::format("cannot write '{}': {}", path.string(), cause));
}

void refuse_incomplete(const fs::path& path, std::string_view cause) {
  refuse_write(
      path,
      fmt::format("it could not be written in full ({}); check the space on the disk", cause));
}

FileBatch::FileBatch(const std::vector<fs::path>& destinations) {
  // In one order, so that two batches never wait for each other.
  std::set<fs::path> sorted;
  for (const fs::path& destination : destinations) sorted.insert(real_path(destination));
  for (const fs::path& destination : sorted) locks_.emplace_back(destination);
  for (const FileLock& lock : locks_) remember(lock.path());
  open_batch = this;
}

FileBatch::~FileBatch() {
  open_batch = nullptr;
  for (const Queued& file : queue_) discard(file.temporary);
  const std::scoped_lock lock(temporaries_mutex);
  for (const FileLock& held : locks_) temporaries.erase(held.path());
  locks_.clear();
}

FileBatch::Queued* FileBatch::find(const fs::path& destination) {
  const auto found = std::ranges::find(queue_, real_path(destination), [](const Queued& file) {
    return real_path(file.destination);
  });
  return found == queue_.end() ? nullptr : &*found;
}

void FileBatch::commit() {
  for (const Queued& file : queue_) check_unchanged(file.destination, file.version);
  const std::scoped_lock lock(temporaries_mutex);
  std::error_code ignored;
  std::vector<Rename> renames;
  for (auto file = queue_.rbegin(); queue_.size() > 1 && file != queue_.rend(); ++file) {
    const fs::path& old = file->destination;
    const std::string ending = ".old" + old.extension().string();
    if (fs::is_regular_file(old, ignored))
      renames.push_back({old, fs::path(file->temporary).replace_extension(ending), old});
  }
  const std::size_t set_aside = renames.size();
  for (const Queued& file : queue_)
    renames.push_back({file.temporary, file.destination, file.destination});
  rename_all(renames);
  for (std::size_t i = 0; i < set_aside; ++i) fs::remove(renames[i].to, ignored);
}

AtomicFile::AtomicFile(const fs::path& destination) : destination_(destination) {
  std::error_code ignored;
  const fs::file_status old = fs::status(destination, ignored);
  const bool replaces = fs::exists(old);
  if (replaces) {
    if (!fs::is_regular_file(old)) refuse_write(destination, "it is not a regular file");
    if (access(destination.c_str(), W_OK) != 0 && errno != ENOENT)
      refuse_write(destination, "it is write-protected");
    if (fs::is_symlink(destination, ignored)) destination_ = fs::weakly_canonical(destination);
  }

  std::random_device entropy;
  const fs::path folder = destination_.parent_path();
  temporary_ = folder / fmt::format(".ndcl-{:08x}{:08x}.part", entropy(), entropy());
  const std::scoped_lock lock(temporaries_mutex);
  const int file =
      open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, replaces ? 0600 : 0666);
  if (file < 0) {
    refuse_write(destination, errno == ENOENT
                                  ? fmt::format("the folder '{}' does not exist", folder.string())
                                  : std::generic_category().message(errno));
  }
  if (replaces) copy_access(destination_, file, true);
  close(file);
  temporaries.insert(temporary_);
}

AtomicFile::AtomicFile(fs::path destination, fs::path temporary)
    : destination_(std::move(destination)), temporary_(std::move(temporary)) {
  remember(temporary_);
}

AtomicFile::~AtomicFile() {
  discard(temporary_);
  const std::scoped_lock lock(temporaries_mutex);
  if (lock_) temporaries.erase(lock_->path());
  lock_.reset();
}

void AtomicFile::begin_update() {
  if (open_batch == nullptr) remember(lock_.emplace(destination_).path());
  version_ = version_of(destination_);
}

fs::path AtomicFile::predecessor() const {
  const auto* const queued = open_batch != nullptr ? open_batch->find(destination_) : nullptr;
  return queued != nullptr ? queued->temporary : destination_;
}

void AtomicFile::abandon_all() {
  temporaries_mutex.lock();
  std::error_code ignored;
  for (const fs::path& path : temporaries) fs::remove(path, ignored);
}

void AtomicFile::check_space(std::size_t bytes) const {
  std::error_code error;
  const fs::space_info space = fs::space(temporary_, error);
  // Some network file systems report no figures at all.
  if (error || space.capacity == 0 || space.available >= bytes) return;
  refuse_write(destination_, fmt::format("it needs {}, and {} is free; check the space on the disk",
                                         format_bytes(bytes), format_bytes(space.available)));
}

void AtomicFile::check_room(std::size_t bytes) const {
  check_space(bytes);
  std::error_code error;
  const std::size_t size = fs::file_size(temporary_, error);
  fs::resize_file(temporary_, size + bytes, error);
  if (error == std::errc::file_too_large) {
    refuse_write(
        destination_,
        fmt::format("it needs {}; check the space on the disk and the limit on a file's size",
                    format_bytes(bytes)));
  }
  fs::resize_file(temporary_, size, error);
}

void AtomicFile::flush() const {
  // A crash may cost a new file, which can be made again, but never an old one.
  if (std::error_code ignored; !fs::exists(destination_, ignored)) return;
  const int file = open(temporary_.c_str(), O_WRONLY | O_CLOEXEC);
  const int error = file >= 0 && fsync(file) == 0 ? 0 : errno;
  if (file >= 0) close(file);
  // EINVAL is from a file system that has no such call.
  if (error != 0 && error != EINVAL)
    refuse_incomplete(destination_, std::generic_category().message(error));
}

void AtomicFile::commit() {
  flush();
  if (const int file = open(temporary_.c_str(), O_WRONLY | O_CLOEXEC); file >= 0) {
    copy_access(destination_, file, false);
    close(file);
  }
  if (open_batch == nullptr) {
    check_unchanged(destination_, version_);
    const std::scoped_lock lock(temporaries_mutex);
    rename_all({{temporary_, destination_, destination_}});
  } else if (FileBatch::Queued* const earlier = open_batch->find(destination_)) {
    // The destructor removes the earlier one.
    std::swap(earlier->temporary, temporary_);
  } else {
    open_batch->queue_.push_back({std::exchange(temporary_, {}), destination_, version_});
  }
}

void AtomicFile::commit_with_header(AtomicFile& header) {
  std::optional<FileBatch> pair;
  if (open_batch == nullptr) pair.emplace(std::vector{destination_});
  commit();
  header.commit();
  if (pair) pair->commit();
}

}  // namespace ndcl
