#include "runtime/cache_folders.hpp"

#include <random>

#include <fmt/format.h>

#include "ndcl/core/path.hpp"
#include "system/files.hpp"
#include "system/machine.hpp"

namespace ndcl::detail {
namespace {

namespace fs = std::filesystem;

/// A compiler's temporary files take a few MiB.
constexpr std::size_t least_cache_room = std::size_t{8} << 20;

/// Only a write shows a quota.
std::error_code try_writing_in(const fs::path& folder) {
  const fs::path path = folder / path_of(fmt::format(".ndcl-{:08x}.part", std::random_device()()));
  std::error_code ignored;
  try {
    system::File file(path, system::File::Use::create_private);
    fs::remove(path, ignored);
    file.write_at(0, std::array{std::byte{0}});
    file.close();
    return {};
  } catch (const std::system_error& error) {
    return error.code();
  }
}

}  // namespace

fs::path user_folder(const char* variable, const fs::path& usual) {
  const fs::path chosen = path_of(system::environment(variable));
  return chosen.empty() && usual.empty() ? "" : (chosen.empty() ? usual : chosen) / "ndcl";
}

std::string why_unfit_for_cache(const fs::path& folder) {
  std::error_code ignored;
  fs::path present = fs::absolute(folder, ignored);
  while (present.has_relative_path() && !fs::exists(present, ignored))
    present = present.parent_path();
  if (const std::error_code error = try_writing_in(present))
    return fmt::format("cannot be written ({})", error.message());
  return system::room_in(present).value_or(SIZE_MAX) < least_cache_room
             ? "is on a disk that is full"
             : "";
}

fs::path spare_cache_folder(const std::string& name) {
  // A cache holds code that we will run, so a folder that someone else made will not do.
  const fs::path own = system::private_folder();
  return !own.empty() && why_unfit_for_cache(own / path_of(name)).empty() ? own / path_of(name)
                                                                          : fs::path();
}

fs::path default_cache_folder() {
  if (const std::string folder = system::environment("NDCL_CACHE_DIR"); !folder.empty())
    return path_of(folder);
  fs::path usual = user_folder("XDG_CACHE_HOME", system::cache_folder());
  if (usual.empty() || why_unfit_for_cache(usual).empty()) return usual;
  const fs::path spare = spare_cache_folder("programs");
  return spare.empty() ? usual : spare;
}

}  // namespace ndcl::detail
