#include <fcntl.h>
#include <mach-o/dyld.h>
#include <mach/mach.h>
#include <malloc/malloc.h>
#include <sys/acl.h>
#include <sys/mount.h>
#include <sys/stat.h>

#include <array>
#include <climits>

#include "system/files.hpp"
#include "system/machine.hpp"
#include "system/posix/variants.hpp"

namespace ndcl::system {
namespace fs = std::filesystem;
namespace {

fs::path folder_in_library(const char* name) {
  return home_folder().empty() ? "" : home_folder() / "Library" / name;
}

}  // namespace

int reserve_blocks(int descriptor, std::size_t offset, std::size_t bytes) {
  struct stat status {};
  if (fstat(descriptor, &status) != 0) return -1;
  // The length counts from the last block that the file has.
  const off_t missing = static_cast<off_t>(offset + bytes) - status.st_blocks * S_BLKSIZE;
  fstore_t request{F_ALLOCATEALL, F_PEOFPOSMODE, 0, missing, 0};
  return missing > 0 ? fcntl(descriptor, F_PREALLOCATE, &request) : 0;
}

void copy_access_list(const fs::path& model, int descriptor) {
  acl_t list = acl_get_file(model.c_str(), ACL_TYPE_EXTENDED);
  if (list == nullptr) list = acl_init(0);
  acl_set_fd_np(descriptor, list, ACL_TYPE_EXTENDED);
  acl_free(list);
}

bool is_mounted_noexec(const fs::path& folder) {
  struct statfs disk {};
  return statfs(folder.c_str(), &disk) == 0 && (disk.f_flags & MNT_NOEXEC) != 0;
}

bool is_whole_library(std::string_view bytes) {
  return !bytes.empty();
}

fs::path cache_folder() {
  return folder_in_library("Caches");
}

fs::path settings_folder() {
  return folder_in_library("Application Support");
}

// The system keeps few pages free, and gives up those that are inactive.
std::size_t available_memory() {
  static const mach_port_t host = mach_host_self();
  vm_statistics64_data_t pages{};
  mach_msg_type_number_t count = HOST_VM_INFO64_COUNT;
  vm_size_t page_bytes = 0;
  if (host_statistics64(host, HOST_VM_INFO64, reinterpret_cast<host_info64_t>(&pages), &count) !=
          KERN_SUCCESS ||
      host_page_size(host, &page_bytes) != KERN_SUCCESS)
    return SIZE_MAX;
  return (std::size_t{pages.free_count} + pages.inactive_count) * page_bytes;
}

void prefer_huge_pages(void* /*memory*/, std::size_t /*bytes*/) {}

void trim_heap() {
  malloc_zone_pressure_relief(nullptr, 0);
}

bool may_use_every_core() {
  return false;
}

fs::path program_path() {
  std::array<char, PATH_MAX> name{};
  std::uint32_t room = PATH_MAX;
  _NSGetExecutablePath(name.data(), &room);
  return fs::canonical(name.data());
}

bool is_inherited_from_user_of(const char* /*variable*/, std::string_view /*library*/) {
  return false;
}

}  // namespace ndcl::system
