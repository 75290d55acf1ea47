#include "io/datasets/storage.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <climits>
#include <set>
#include <utility>

extern "C" {
#include <lzf.h>
}

#include "core/text.hpp"
#include "ndcl/core/error.hpp"
#include "ndcl/core/path.hpp"
#include "system/files.hpp"
#include "system/machine.hpp"

namespace ndcl::hdf5 {
namespace {

namespace fs = std::filesystem;

constexpr H5Z_filter_t lzf_filter = 32000;
constexpr std::size_t max_virtual_depth = 16;

/// The third of its settings is the size of a chunk, unless the file is very old.
std::size_t unpack_lzf(unsigned flags, std::size_t count, const unsigned* settings,
                       std::size_t bytes, std::size_t* room, void** buffer) {
  if ((flags & H5Z_FLAG_REVERSE) == 0) return 0;
  for (std::size_t size = count > 2 && settings[2] > 0 ? settings[2] : *room;
       size > 0 && size <= UINT_MAX; size *= 2) {
    void* const unpacked = H5allocate_memory(size, false);
    if (unpacked == nullptr) return 0;
    const unsigned length = lzf_decompress(*buffer, static_cast<unsigned>(bytes), unpacked,
                                           static_cast<unsigned>(size));
    const bool needs_room = length == 0 && errno == E2BIG;
    H5free_memory(length > 0 ? std::exchange(*buffer, unpacked) : unpacked);
    if (length > 0) *room = size;
    if (!needs_room) return length;
  }
  return 0;
}

/// The places where HDF5 looks, in its order.
fs::path find_source(const fs::path& own, const fs::path& named) {
  if (named == ".") return own;
  std::error_code absent;
  if (named.is_absolute() && exists(named, absent)) return named;
  fs::path name = named.is_absolute() ? named.filename() : named;
  const std::string prefixes = system::environment("HDF5_VDS_PREFIX");
  for (const std::string_view prefix : split(prefixes, system::list_separator())) {
    if (!prefix.empty() && exists(path_of(prefix) / name, absent)) return path_of(prefix) / name;
  }
  for (const fs::path& folder : {own.parent_path(), canonical(own, absent).parent_path()}) {
    if (exists(folder / name, absent)) return folder / name;
  }
  return name;
}

void gather_sources(hid_t dataset, std::size_t depth,
                    std::set<std::pair<fs::path, std::string>>& found) {
  const Id layout = H5Dget_create_plist(dataset);
  std::size_t count = 0;
  if (H5Pget_layout(layout) != H5D_VIRTUAL || H5Pget_virtual_count(layout, &count) < 0) return;
  if (depth == max_virtual_depth)
    throw UsageError(fmt::format("its virtual datasets are more than {} deep", max_virtual_depth));
  for (std::size_t i = 0; i < count; ++i) {
    const std::string named = text_from([&](char* text, std::size_t size) {
      return H5Pget_virtual_filename(layout, i, text, size);
    });
    const std::string name = text_from([&](char* text, std::size_t size) {
      return H5Pget_virtual_dsetname(layout, i, text, size);
    });
    // A numbered series ends where its files do.
    if ((named + name).find('%') != std::string::npos) continue;
    const fs::path path = find_source(file_of(dataset), path_of(named));
    if (!found.emplace(path, name).second) continue;
    const Id file = open_file(path);
    const Id source = H5Dopen2(file, name.c_str(), H5P_DEFAULT);
    if (source < 0) {
      throw UsageError(fmt::format(
          "it is a virtual dataset, whose source '{}:{}' is missing; put that file beside it",
          named, name));
    }
    require_filters(source);
    gather_sources(source, depth + 1, found);
  }
}

}  // namespace

void require_filters(hid_t dataset) {
  static constexpr H5Z_class2_t lzf{H5Z_CLASS_T_VERS, lzf_filter, 0,         1, "lzf",
                                    nullptr,          nullptr,    unpack_lzf};
  const Id layout = H5Dget_create_plist(dataset);
  for (int i = 0; i < H5Pget_nfilters(layout); ++i) {
    std::array<char, 64> name{};
    const H5Z_filter_t filter =
        H5Pget_filter2(layout, i, nullptr, nullptr, nullptr, name.size() - 1, name.data(), nullptr);
    if (H5Zfilter_avail(filter) > 0 || (filter == lzf_filter && H5Zregister(&lzf) >= 0)) continue;
    throw UsageError(
        fmt::format("it is compressed with the filter {} ({}), for which HDF5_PLUGIN_PATH has no "
                    "plugin; install that, or save it with gzip",
                    filter, name.data()));
  }
}

std::vector<Location> require_sources(hid_t dataset) {
  std::set<std::pair<fs::path, std::string>> found;
  gather_sources(dataset, 0, found);
  std::vector<Location> sources;
  sources.reserve(found.size());
  for (const auto& [path, name] : found) sources.push_back({path, name});
  return sources;
}

}  // namespace ndcl::hdf5
