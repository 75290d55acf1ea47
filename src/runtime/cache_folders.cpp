#include "runtime/cache_folders.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include "core/text.hpp"

namespace ndcl::detail {
namespace {

namespace fs = std::filesystem;

/// A compiler's temporary files take a few MiB.
constexpr std::size_t least_cache_room = std::size_t{8} << 20;

/// Only a write shows a quota. Gives 0 or an error number.
int try_writing_in(const fs::path& folder) {
  std::string name = folder / ".ndcl-XXXXXX.part";
  const int descriptor = mkostemps(name.data(), 5, O_CLOEXEC);
  if (descriptor < 0) return errno;
  unlink(name.c_str());
  const int error = write(descriptor, "", 1) == 1 ? 0 : errno;
  return close(descriptor) == 0 ? error : errno;
}

}  // namespace

std::string why_unfit_for_cache(const fs::path& folder) {
  std::error_code ignored;
  fs::path present = fs::absolute(folder, ignored);
  while (present.has_relative_path() && !fs::exists(present, ignored))
    present = present.parent_path();
  if (const int error = try_writing_in(present); error != 0)
    return fmt::format("cannot be written ({})", std::generic_category().message(error));
  struct statvfs disk {};
  // Some network file systems report no figures at all.
  if (statvfs(present.c_str(), &disk) != 0 || disk.f_blocks == 0) return "";
  const std::size_t room = (geteuid() == 0 ? disk.f_bfree : disk.f_bavail) * disk.f_frsize;
  return room < least_cache_room ? "is on a disk that is full" : "";
}

fs::path spare_cache_folder(const std::string& name) {
  const std::string temporary = environment("TMPDIR");
  const fs::path own =
      fs::path(temporary.empty() ? "/tmp" : temporary) / fmt::format("ndcl-{}", geteuid());
  mkdir(own.c_str(), S_IRWXU);
  // A cache holds code that we will run, so a folder that someone else made will not do.
  struct stat found {};
  const bool is_private = lstat(own.c_str(), &found) == 0 && S_ISDIR(found.st_mode) &&
                          found.st_uid == geteuid() && (found.st_mode & (S_IRWXG | S_IRWXO)) == 0;
  return is_private && why_unfit_for_cache(own / name).empty() ? own / name : fs::path();
}

fs::path default_cache_folder() {
  if (std::string folder = environment("NDCL_CACHE_DIR"); !folder.empty()) return folder;
  fs::path usual = user_folder("XDG_CACHE_HOME", ".cache");
  if (usual.empty() || why_unfit_for_cache(usual).empty()) return usual;
  const fs::path spare = spare_cache_folder("programs");
  return spare.empty() ? usual : spare;
}

}  // namespace ndcl::detail
