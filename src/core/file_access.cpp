#include "core/file_access.hpp"

#include <linux/limits.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <vector>

namespace ndcl {

// A file system without owners or modes refuses these calls, and then there is nothing to keep.
void copy_access(const std::filesystem::path& model, int descriptor, bool is_unfinished) {
  struct stat old {};
  if (stat(model.c_str(), &old) != 0) return;
  const bool has_group = fchown(descriptor, old.st_uid, old.st_gid) == 0 ||
                         fchown(descriptor, static_cast<uid_t>(-1), old.st_gid) == 0;

  // With a list, the group's bits in the mode are the most that any entry of it grants.
  constexpr auto list_name = "system.posix_acl_access";
  std::vector<char> list(XATTR_SIZE_MAX);
  const ssize_t bytes = getxattr(model.c_str(), list_name, list.data(), list.size());
  bytes > 0 && has_group ? fsetxattr(descriptor, list_name, list.data(), bytes, 0)
                         : fremovexattr(descriptor, list_name);

  mode_t mode = old.st_mode & ALLPERMS;
  if (!has_group) mode &= ~(S_ISGID | S_IRWXG) | (mode & S_IRWXO) << 3;
  fchmod(descriptor, is_unfinished ? mode | S_IRUSR | S_IWUSR : mode);
}

}  // namespace ndcl
