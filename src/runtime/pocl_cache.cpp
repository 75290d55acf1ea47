#include "runtime/pocl_cache.hpp"

#include <fmt/format.h>

#include <cstring>
#include <fstream>
#include <random>
#include <sstream>

#include "core/text.hpp"
#include "ndcl/core/error.hpp"
#include "ndcl/core/path.hpp"
#include "runtime/cache_folders.hpp"
#include "system/files.hpp"
#include "system/machine.hpp"

namespace ndcl::detail::pocl {
namespace {

namespace fs = std::filesystem;

/// The largest file of a build is the source with OpenCL C's own header.
constexpr std::size_t largest_build_file = std::size_t{1} << 20;

/// As PoCL chooses it.
fs::path cache_folder() {
  if (const std::string own = system::environment("POCL_CACHE_DIR"); !own.empty())
    return path_of(own);
  if (const std::string base = system::environment("XDG_CACHE_HOME"); !base.empty())
    return path_of(base) / "pocl/kcache";
  return system::home_folder().empty() ? "/tmp/pocl/kcache"
                                       : system::home_folder() / ".cache/pocl/kcache";
}

std::string why_unfit(const fs::path& folder) {
  return system::forbids_programs(folder) ? "is on a disk that is mounted noexec"
                                          : why_unfit_for_cache(folder);
}

void check_room(std::size_t file_bytes) {
  if (const std::string problem = cache_problem(); !problem.empty()) throw DeviceError(problem);
  if (system::file_size_limit() >= file_bytes) return;
  throw DeviceError(fmt::format(
      "PoCL cannot write its cache of kernels '{}', since the limit on a file's size is {}; raise "
      "it with ulimit -f",
      text_of(cache_folder()), format_bytes(system::file_size_limit())));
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

bool is_damaged(const fs::path& file, const fs::path& entry, std::string_view binary) {
  if (file.extension() != ".so" && file.filename() != "program.bc") return false;
  const std::string bytes = contents_of(file);
  const std::string_view original = file_in(binary, "/" + text_of(file.lexically_relative(entry)));
  if (!original.empty()) return bytes != original;
  // PoCL adds a library for each size of work group that is launched.
  return file.extension() == ".so" && !system::is_whole_library(bytes);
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
    if (spare.empty() || system::forbids_programs(spare)) return "";
    system::set_environment("POCL_CACHE_DIR", text_of(spare));
    return fmt::format("PoCL's cache '{}' {}, so it uses '{}'; POCL_CACHE_DIR chooses another",
                       text_of(own), cause, text_of(spare));
  }();
  return warning;
}

std::string cache_problem() {
  const std::string cause = why_unfit(cache_folder());
  if (cause.empty()) return "";
  return fmt::format(
      "PoCL needs a cache for its kernels, and '{}' {}; set POCL_CACHE_DIR to a folder that you "
      "can write to",
      text_of(cache_folder()), cause);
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
  const fs::path entry = cache_folder() / path_of(name);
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
