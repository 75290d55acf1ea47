#include "core/atomic_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <mutex>
#include <random>
#include <set>
#include <system_error>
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

/// Differs once the file has been written or replaced. Empty if there is none.
std::string version_of(const fs::path& path) {
  struct stat file {};
  if (stat(path.c_str(), &file) != 0) return "";
  return fmt::format("{} {} {}.{}", file.st_ino, file.st_size, file.st_mtim.tv_sec,
                     file.st_mtim.tv_nsec);
}

struct Rename {
  fs::path from;
  fs::path to;
};

/// Does all of them, or else undoes those that it did.
void rename_all(const std::vector<Rename>& renames, const fs::path& destination) {
  std::error_code error;
  std::size_t done = 0;
  for (; done < renames.size(); ++done) {
    fs::rename(renames[done].from, renames[done].to, error);
    if (error) break;
  }
  if (!error) return;
  std::string cause = error.message();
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
  const std::scoped_lock lock(temporaries_mutex);
  temporaries.insert(temporary_);
}

AtomicFile::~AtomicFile() {
  std::error_code ignored;
  fs::remove(temporary_, ignored);
  const std::scoped_lock lock(temporaries_mutex);
  temporaries.erase(temporary_);
  if (lock_) temporaries.erase(lock_->path());
  lock_.reset();
}

void AtomicFile::take_lock() {
  const fs::path& path = lock_.emplace(destination_).path();
  const std::scoped_lock lock(temporaries_mutex);
  temporaries.insert(path);
}

void AtomicFile::begin_update() {
  take_lock();
  version_ = version_of(destination_);
}

void AtomicFile::abandon_all() {
  temporaries_mutex.lock();
  std::error_code ignored;
  for (const fs::path& path : temporaries) fs::remove(path, ignored);
}

void AtomicFile::check_room(std::size_t bytes) const {
  std::error_code error;
  const fs::space_info space = fs::space(temporary_, error);
  // Some network file systems report no figures at all.
  const bool is_full = space.capacity > 0 && space.free < bytes;
  const std::size_t size = fs::file_size(temporary_, error);
  fs::resize_file(temporary_, size + bytes, error);
  if (is_full || error == std::errc::file_too_large) {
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

void AtomicFile::prepare_commit() const {
  flush();
  if (const int file = open(temporary_.c_str(), O_WRONLY | O_CLOEXEC); file >= 0) {
    copy_access(destination_, file, false);
    close(file);
  }
  if (version_ && *version_ != version_of(destination_)) {
    refuse_write(destination_,
                 "another program changed it meanwhile, and that would be lost; try again");
  }
}

void AtomicFile::commit() {
  prepare_commit();
  const std::scoped_lock lock(temporaries_mutex);
  rename_all({{temporary_, destination_}}, destination_);
}

void AtomicFile::commit_with_header(AtomicFile& header) {
  prepare_commit();
  header.prepare_commit();
  take_lock();
  const std::scoped_lock lock(temporaries_mutex);

  std::error_code ignored;
  std::vector<Rename> renames;
  for (const fs::path& old : {header.destination_, destination_}) {
    const std::string ending = old == destination_ ? ".old.values" : ".old.header";
    if (fs::exists(old, ignored))
      renames.push_back({old, fs::path(old).replace_filename(temporary_.stem().string() + ending)});
  }
  const std::size_t set_aside = renames.size();
  renames.push_back({temporary_, destination_});
  renames.push_back({header.temporary_, header.destination_});
  rename_all(renames, destination_);
  for (std::size_t i = 0; i < set_aside; ++i) fs::remove(renames[i].to, ignored);
}

}  // namespace ndcl
