// NumPy's .npz: a ZIP archive of .npy files.

#include <fmt/format.h>
#include <zip.h>

#include <algorithm>
#include <cstring>
#include <memory>

#include "io/input_file.hpp"
#include "io/location.hpp"
#include "io/plain/npy.hpp"
#include "io/variable_choice.hpp"
#include "ndcl/core/error.hpp"

namespace ndcl {
namespace {

constexpr std::size_t max_npz_arrays = 100'000;

class Archive {
 public:
  explicit Archive(const std::filesystem::path& path)
      : file_(path), zip_(zip_open(path.c_str(), ZIP_RDONLY, nullptr), zip_discard) {
    check(zip_ != nullptr);
    if (size() > max_npz_arrays)
      file_.refuse(fmt::format("it has more than {} arrays", max_npz_arrays));
  }

  [[nodiscard]] std::size_t size() const { return zip_get_num_entries(zip_.get(), 0); }

  [[nodiscard]] zip_stat_t entry(std::size_t index) const {
    zip_stat_t entry;
    check(zip_stat_index(zip_.get(), index, 0, &entry) == 0 &&
          entry.size / best_deflation <= file_.size());
    return entry;
  }

  /// Unpacks up to `count` bytes from its start. Reaching its end verifies the checksum.
  [[nodiscard]] std::string unpack(std::size_t index, std::size_t count) const {
    const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> member(
        zip_fopen_index(zip_.get(), index, 0), zip_fclose);
    check(member != nullptr);
    const std::size_t whole = entry(index).size;
    std::string bytes(std::min(count, whole), '\0');
    for (std::size_t done = 0; done < bytes.size();) {
      const zip_int64_t got = zip_fread(member.get(), &bytes[done],
                                        std::min<std::size_t>(bytes.size() - done, 1 << 30));
      check(got > 0);
      done += got;
    }
    char beyond = 0;
    check(count < whole || zip_fread(member.get(), &beyond, 1) == 0);
    return bytes;
  }

 private:
  void check(bool is_good) const {
    if (!is_good)
      file_.refuse("it is not a NumPy archive, or is truncated or damaged; copy or save it again");
  }

  InputFile file_;
  std::unique_ptr<zip_t, decltype(&zip_discard)> zip_;
};

/// Only its header can be read.
StoredArray describe_member(const Archive& archive, std::size_t index) {
  return open_npy_in(
      {archive.entry(index).size, [&archive, index](std::size_t offset, std::span<std::byte> into) {
         std::memcpy(into.data(), &archive.unpack(index, offset + into.size())[offset],
                     into.size());
       }});
}

StoredArray open_member(const std::shared_ptr<Archive>& archive, std::size_t index,
                        const std::string& name) {
  const ArraySpec spec = describe_member(*archive, index).spec;
  const auto read = [=](std::span<std::byte> values) {
    const std::string bytes = archive->unpack(index, SIZE_MAX);
    const auto copy = [&](std::size_t offset, std::span<std::byte> into) {
      std::memcpy(into.data(), &bytes[offset], into.size());
    };
    open_npy_in({bytes.size(), copy}).read_part({spec.shape}, values.data());
  };
  return {.format = "NumPy archive", .spec = spec, .geometry = {}, .read = read, .name = name};
}

}  // namespace

Contents list_npz(const std::filesystem::path& path) {
  const auto archive = std::make_shared<Archive>(path);
  FileInfo info{"NumPy archive", {}};
  for (std::size_t index = 0; index < archive->size(); ++index) {
    std::string name = archive->entry(index).name;
    if (name.ends_with(".npy")) name.resize(name.size() - 4);
    try {
      const auto [shape, dtype] = describe_member(*archive, index).spec;
      info.variables.push_back({name, shape, dtype, "numeric"});
    } catch (const UsageError&) {
      // Opening it gives the cause.
      info.variables.push_back({name, {}, {}, "not numeric"});
    }
  }
  return {info, [=](const std::string& given) {
            const std::string name = given.empty() ? default_variable(path, info.variables) : given;
            const auto found = std::ranges::find(info.variables, name, &VariableInfo::name);
            if (found == info.variables.end())
              refuse_variable(path, fmt::format("it has no array '{}'", name), info.variables);
            return open_member(archive, found - info.variables.begin(), name);
          }};
}

}  // namespace ndcl
