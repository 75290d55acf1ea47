#include <elf.h>
#include <fcntl.h>
#include <link.h>
#include <linux/limits.h>
#include <malloc.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <vector>

#include "system/files.hpp"
#include "system/machine.hpp"
#include "system/posix/variants.hpp"

namespace ndcl::system {
namespace fs = std::filesystem;
namespace {

/// The first record of a file that holds `text`. It is empty if none does.
std::string record_with(const fs::path& path, std::string_view text, char separator = '\n') {
  std::ifstream records(path);
  for (std::string record; std::getline(records, record, separator);) {
    if (record.find(text) != std::string::npos) return record;
  }
  return "";
}

/// What follows `key` on its line.
std::string field_in(const fs::path& path, std::string_view key) {
  const std::string line = record_with(path, key);
  return line.starts_with(key) ? line.substr(key.size()) : "";
}

std::size_t number_in(const fs::path& path, std::string_view key = "") {
  return std::strtoull(field_in(path, key).c_str(), nullptr, 10);
}

fs::path folder_in_home(const char* name) {
  return home_folder().empty() ? "" : home_folder() / name;
}

}  // namespace

// posix_fallocate would write to every block where the file system cannot reserve them.
int reserve_blocks(int descriptor, std::size_t offset, std::size_t bytes) {
  return fallocate(descriptor, 0, static_cast<off_t>(offset), static_cast<off_t>(bytes));
}

void copy_access_list(const fs::path& model, int descriptor) {
  constexpr auto name = "system.posix_acl_access";
  std::vector<char> list(XATTR_SIZE_MAX);
  const ssize_t bytes = getxattr(model.c_str(), name, list.data(), list.size());
  bytes > 0 ? fsetxattr(descriptor, name, list.data(), bytes, 0) : fremovexattr(descriptor, name);
}

bool is_mounted_noexec(const fs::path& folder) {
  struct statvfs disk {};
  return statvfs(folder.c_str(), &disk) == 0 && (disk.f_flag & ST_NOEXEC) != 0;
}

// A linker puts the table of sections last, so a library that was cut or left unwritten lacks it.
bool is_whole_library(std::string_view bytes) {
  ElfW(Ehdr) header{};
  ElfW(Shdr) names{};
  if (!bytes.starts_with(ELFMAG) || bytes.size() < sizeof(header)) return false;
  std::memcpy(&header, bytes.data(), sizeof(header));
  if (header.e_shoff > bytes.size() || header.e_shstrndx >= header.e_shnum ||
      header.e_shnum * sizeof(names) > bytes.size() - header.e_shoff)
    return false;
  std::memcpy(&names, &bytes[header.e_shoff + header.e_shstrndx * sizeof(names)], sizeof(names));
  return names.sh_type == SHT_STRTAB;
}

fs::path cache_folder() {
  return folder_in_home(".cache");
}

fs::path settings_folder() {
  return folder_in_home(".config");
}

std::size_t available_memory() {
  std::size_t bytes = SIZE_MAX;
  const auto limit_to = [&](std::size_t limit) {
    if (limit > 0) bytes = std::min(bytes, limit);
  };
  limit_to(number_in("/proc/meminfo", "MemAvailable:") * 1024);
  fs::path group = "/sys/fs/cgroup";
  limit_to(number_in(group / "memory.max"));
  for (const fs::path& name : fs::path(field_in("/proc/self/cgroup", "0::/")))
    limit_to(number_in((group /= name) / "memory.max"));
  return bytes;
}

// They make first touch several times cheaper, and spare a CPU device its TLB misses.
void prefer_huge_pages(void* memory, std::size_t bytes) {
  madvise(memory, bytes, MADV_HUGEPAGE);
}

// glibc's heap keeps blocks of up to 32 MiB, and seldom finds a use for one that was aligned.
void trim_heap() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

bool may_use_every_core() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof(cores), &cores) == 0 &&
         CPU_COUNT(&cores) == sysconf(_SC_NPROCESSORS_CONF);
}

fs::path program_path() {
  return fs::read_symlink("/proc/self/exe");
}

bool is_inherited_from_user_of(const char* variable, std::string_view library) {
  const std::string setting = variable + ('=' + environment(variable));
  for (std::size_t ancestor = getppid();;) {
    const fs::path process = "/proc/" + std::to_string(ancestor);
    if (record_with(process / "environ", setting, '\0') != setting) return false;
    if (!record_with(process / "maps", library).empty()) return true;
    ancestor = number_in(process / "status", "PPid:");
  }
}

}  // namespace ndcl::system
