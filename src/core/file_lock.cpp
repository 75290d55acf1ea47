#include "core/file_lock.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "core/atomic_file.hpp"

namespace ndcl {
namespace {

bool is_named(int descriptor, const std::filesystem::path& path) {
  struct stat opened {};
  struct stat named {};
  return fstat(descriptor, &opened) == 0 && stat(path.c_str(), &named) == 0 &&
         opened.st_ino == named.st_ino;
}

}  // namespace

FileLock::FileLock(const std::filesystem::path& guarded)
    : path_(guarded.parent_path() /
            fmt::format(".ndcl-{:016x}.lock", std::hash<std::string>{}(guarded.filename()))) {
  // Whoever had the turn before removes the file that we waited for.
  while (true) {
    descriptor_ = open(path_.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (descriptor_ < 0) {
      refuse_write(guarded, fmt::format("its lock '{}' cannot be opened ({})", path_.string(),
                                        std::generic_category().message(errno)));
    }
    // Other users of the folder wait for it too, whatever our umask is.
    struct stat opened {};
    if (fstat(descriptor_, &opened) == 0 && opened.st_nlink == 1 && opened.st_size == 0)
      fchmod(descriptor_, 0666);
    if (flock(descriptor_, LOCK_EX) == 0 ? is_named(descriptor_, path_) : errno != EINTR) return;
    close(descriptor_);
  }
}

FileLock::~FileLock() {
  unlink(path_.c_str());
  close(descriptor_);
}

}  // namespace ndcl
