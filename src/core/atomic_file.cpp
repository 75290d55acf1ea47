#include "core/atomic_file.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <mutex>
#include <random>
#include <set>
#include <system_error>

#include "core/text.hpp"
#include "ndcl/core/error.hpp"

namespace ndcl {
namespace fs = std::filesystem;
namespace {

std::mutex temporaries_mutex;
std::set<fs::path> temporaries;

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
  if (fs::exists(destination, ignored)) {
    if (!fs::is_regular_file(destination)) refuse_write(destination, "it is not a regular file");
    if (access(destination.c_str(), W_OK) != 0) refuse_write(destination, "it is write-protected");
    destination_ = fs::canonical(destination);
  }

  std::random_device entropy;
  const fs::path folder = destination_.parent_path();
  temporary_ = folder / fmt::format(".ndcl-{:08x}{:08x}.part", entropy(), entropy());
  const std::scoped_lock lock(temporaries_mutex);
  std::FILE* file = std::fopen(temporary_.c_str(), "wbx");
  if (file == nullptr) {
    refuse_write(destination, errno == ENOENT
                                  ? fmt::format("the folder '{}' does not exist", folder.string())
                                  : std::generic_category().message(errno));
  }
  std::fclose(file);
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

void AtomicFile::commit() {
  std::error_code error;
  if (const fs::file_status old = fs::status(destination_, error); fs::exists(old)) {
    fs::permissions(temporary_, old.permissions(), error);
  }
  fs::rename(temporary_, destination_, error);
  if (error) refuse_write(destination_, error.message());
}

}  // namespace ndcl
