#include "core/atomic_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>
#include <random>
#include <set>
#include <system_error>
#include <utility>
#include <vector>

#include "core/text.hpp"
#include "ndcl/core/error.hpp"
#include "ndcl/core/path.hpp"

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
  const fs::path real = fs::weakly_canonical(fs::absolute(system::link_target(path), error), error);
  return error ? path : real;
}

/// Takes the lock that lets one thread or process at a time change a file. It is a hidden file
/// beside that, which may not exist yet, is replaced by a rename, and has HDF5's own locks.
template <class Emplace>
void take_turn(const fs::path& guarded, const Emplace& emplace) {
  const fs::path path = guarded.parent_path() /
                        path_of(fmt::format(".ndcl-{:016x}.lock",
                                            std::hash<std::string>{}(text_of(guarded.filename()))));
  try {
    emplace(path);
  } catch (const std::system_error& error) {
    refuse_write(guarded, fmt::format("its lock '{}' cannot be opened ({})", text_of(path),
                                      error.code().message()));
  }
  remember(path);
}

void check_unchanged(const fs::path& destination,
                     const std::optional<system::FileVersion>& version) {
  if (!version || *version == system::version_of(destination)) return;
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
    error = system::rename(renames[done].from, renames[done].to);
    if (error) break;
  }
  if (!error) return;
  const std::string cause = error.message();
  const fs::path& destination = renames[done].destination;
  for (; done > 0; --done) {
    error = system::rename(renames[done - 1].to, renames[done - 1].from);
    // Going on could put the old header over the new values.
    if (error) refuse_write(destination, cause + "; the old files are kept as .ndcl-*.old.*");
  }
  refuse_write(destination, cause);
}

}  // namespace

void refuse_write(const fs::path& path, std::string_view cause) {
  throw FileError(fmt::format("cannot write '{}': {}", text_of(path), cause));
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
  for (const fs::path& destination : sorted)
    take_turn(destination, [&](const fs::path& lock) { locks_.emplace_back(lock); });
  open_batch = this;
}

FileBatch::~FileBatch() {
  open_batch = nullptr;
  for (const Queued& file : queue_) discard(file.temporary);
  const std::scoped_lock lock(temporaries_mutex);
  for (const system::LockFile& held : locks_) temporaries.erase(held.path());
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
    const fs::path ending = fs::path(".old") += old.extension();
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
    if (system::is_write_protected(destination)) refuse_write(destination, "it is write-protected");
    destination_ = system::link_target(destination);
  }

  std::random_device entropy;
  const fs::path folder = destination_.parent_path();
  temporary_ = folder / path_of(fmt::format(".ndcl-{:08x}{:08x}.part", entropy(), entropy()));
  const std::scoped_lock lock(temporaries_mutex);
  try {
    using enum system::File::Use;
    system::File(temporary_, replaces ? create_private : create).close();
  } catch (const std::system_error& error) {
    refuse_write(destination, error.code() == std::errc::no_such_file_or_directory
                                  ? fmt::format("the folder '{}' does not exist", text_of(folder))
                                  : error.code().message());
  }
  if (replaces) system::copy_access(destination_, temporary_, true);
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
  if (open_batch == nullptr)
    take_turn(destination_, [&](const fs::path& lock) { lock_.emplace(lock); });
  version_ = system::version_of(destination_);
}

fs::path AtomicFile::predecessor() const {
  const auto* const queued = open_batch != nullptr ? open_batch->find(destination_) : nullptr;
  return queued != nullptr ? queued->temporary : destination_;
}

void AtomicFile::abandon_all() {
  temporaries_mutex.lock();
  for (const fs::path& path : temporaries) system::remove_at_any_cost(path);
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
  try {
    system::File(temporary_, system::File::Use::write).sync();
  } catch (const std::system_error& error) {
    refuse_incomplete(destination_, error.code().message());
  }
}

void AtomicFile::commit() {
  flush();
  system::copy_access(destination_, temporary_, false);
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
