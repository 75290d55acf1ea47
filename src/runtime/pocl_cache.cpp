#include "runtime/pocl_cache.hpp"

#include <elf.h>
#include <fmt/format.h>
#include <link.h>
#include <sys/resource.h>
#include <sys/statvfs.h>

#include <cstdlib>
#include <cstring>
#include <fstream>
#include <random>
#include <sstream>

#include "core/text.hpp"
#include "ndcl/core/error.hpp"
#include "runtime/cache_folders.hpp"

namespace ndcl::detail::pocl {
namespace {

namespace fs = std::filesystem;

/// The largest file of a build is the source with OpenCL C's own header.
constexpr std::size_t largest_build_file = std::size_t{1} << 20;

/// As PoCL chooses it.
fs::path cache_folder() {
  if (std::string own = environment("POCL_CACHE_DIR"); !own.empty()) return own;
  if (const std::string base = environment("XDG_CACHE_HOME"); !base.empty())
    return base + "/pocl/kcache";
  const char* const home = std::getenv("HOME");
  return home == nullptr ? "/tmp/pocl/kcache" : std::string(home) + "/.cache/pocl/kcache";
}

bool forbids_programs(fs::path folder) {
  struct statvfs disk {};
  while (statvfs(folder.c_str(), &disk) != 0 && folder.has_relative_path())
    folder = folder.parent_path();
  return (disk.f_flag & ST_NOEXEC) != 0;
}

std::string why_unfit(const fs::path& folder) {
  return forbids_programs(folder) ? "is on a disk that is mounted noexec"
                                  : why_unfit_for_cache(folder);
}

void check_room(std::size_t file_bytes) {
  if (const std::string problem = cache_problem(); !problem.empty()) throw DeviceError(problem);
  rlimit limit{};
  if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur >= file_bytes) return;
  throw DeviceError(fmt::format(
      "PoCL cannot write its cache of kernels '{}', since the limit on a file's size is {}; raise "
      "it with ulimit -f",
      cache_folder().string(), format_bytes(limit.rlim_cur)));
}

std::string contents_of(const fs::path& path) {
  std::ostringstream contents;
  contents << std::ifstream(path, std::ios::binary).rdbuf();
  return std::move(contents).str();
}

/// A binary begins with a mark, and has its entry's name, such as AB/CDEF..., in its header.
std::string_view entry_of(std::string_view binary) {
  constexpr std::size_t name_offset = 36;
  constexpr std::size_t name_length = 40;
  if (!binary.starts_with("poclbin") || binary.size() < name_offset + name_length) return "";
  const std::string_view name = binary.substr(name_offset, name_length);
  const bool is_name = name.find_first_not_of("ABCDEFGHIJKLMNOP/") == std::string_view::npos &&
                       name.rfind('/') == 2 && name[0] != '/';
  return is_name ? name : "";
}

/// A binary holds files, each as its name, its length and its bytes. Empty if it lacks that one.
std::string_view file_in(std::string_view binary, const std::string& name) {
  std::uint32_t length = 0;
  const std::size_t at = binary.find(name);
  if (at == std::string_view::npos || at + name.size() + sizeof(length) > binary.size()) return "";
  std::memcpy(&length, &binary[at + name.size()], sizeof(length));
  const std::string_view rest = binary.substr(at + name.size() + sizeof(length));
  return length <= rest.size() ? rest.substr(0, length) : "";
}

/// A linker puts the table of sections last, so a library that was cut or left unwritten lacks it.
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

bool is_damaged(const fs::path& file, const fs::path& entry, std::string_view binary) {
  if (file.extension() != ".so" && file.filename() != "program.bc") return false;
  const std::string bytes = contents_of(file);
  const std::string_view original = file_in(binary, "/" + file.lexically_relative(entry).string());
  if (!original.empty()) return bytes != original;
  // PoCL adds a library for each size of work group that is launched.
  return file.extension() == ".so" && !is_whole_library(bytes);
}

}  // namespace

bool drives(std::string_view platform) {
  return platform == "Portable Computing Language";
}

const std::string& settle_cache() {
  static const std::string warning = []() -> std::string {
    const fs::path own = cache_folder();
    const std::string cause = why_unfit(own);
    if (cause.empty()) return "";
    const fs::path spare = spare_cache_folder("pocl");
    if (spare.empty() || forbids_programs(spare)) return "";
    setenv("POCL_CACHE_DIR", spare.c_str(), 1);
    return fmt::format("PoCL's cache '{}' {}, so it uses '{}'; POCL_CACHE_DIR chooses another",
                       own.string(), cause, spare.string());
  }();
  return warning;
}

std::string cache_problem() {
  const std::string cause = why_unfit(cache_folder());
  if (cause.empty()) return "";
  return fmt::format(
      "PoCL needs a cache for its kernels, and '{}' {}; set POCL_CACHE_DIR to a folder that you "
      "can write to",
      cache_folder().string(), cause);
}

void check_room_to_compile() {
  check_room(largest_build_file);
}

std::string fresh_entry_option() {
  std::random_device entropy;
  return fmt::format(" -DNDCL_BUILD_{:08x}{:08x}", entropy(), entropy());
}

void prepare_entry(std::span<const unsigned char> binary) {
  const std::string_view bytes(reinterpret_cast<const char*>(binary.data()), binary.size());
  const std::string_view name = entry_of(bytes);
  if (name.empty()) return;
  const fs::path entry = cache_folder() / name;
  std::error_code error;
  bool is_complete = fs::exists(entry / "program.bc", error);
  for (fs::recursive_directory_iterator file(entry, error), end; file != end;
       file.increment(error)) {
    if (!is_damaged(file->path(), entry, bytes)) continue;
    fs::remove(file->path(), error);
    is_complete = false;
  }
  if (!is_complete) check_room(binary.size());
}

}  // namespace ndcl::detail::pocl
