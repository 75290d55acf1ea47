// NumPy's .npz: a ZIP archive of .npy files.

#include <fmt/format.h>
#include <zip.h>

#include <algorithm>
#include <array>
#include <memory>

#include "io/input_file.hpp"
#include "io/location.hpp"
#include "io/plain/npy.hpp"
#include "io/variable_choice.hpp"
#include "ndcl/core/error.hpp"
#include "ndcl/core/path.hpp"

namespace ndcl {
namespace {

constexpr std::size_t max_npz_arrays = 100'000;

class Archive {
 public:
  explicit Archive(const std::filesystem::path& path)
      : file_(path), zip_(zip_open(text_of(path).c_str(), ZIP_RDONLY, nullptr), zip_discard) {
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

  /// Unpacks the bytes from `offset` on. If it `verifies`, it goes on to the checksum at the end.
  void unpack(std::size_t index, std::size_t offset, std::span<std::byte> into,
              bool verifies) const {
    const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> member(
        zip_fopen_index(zip_.get(), index, 0), zip_fclose);
    check(member != nullptr);
    // The checksum is taken while a piece is in the cache.
    constexpr std::size_t piece = std::size_t{256} << 10;
    const auto take = [&](std::span<std::byte> bytes) {
      const zip_int64_t got = zip_fread(member.get(), bytes.data(), std::min(bytes.size(), piece));
      check(got > 0);
      return static_cast<std::size_t>(got);
    };
    std::array<std::byte, 4096> unwanted{};
    const auto skip = [&](std::size_t count) {
      while (count > 0) count -= take(std::span(unwanted).first(std::min(count, unwanted.size())));
    };
    skip(offset);
    for (auto rest = into; !rest.empty();) rest = rest.subspan(take(rest));
    if (!verifies) return;
    skip(entry(index).size - offset - into.size());
    check(zip_fread(member.get(), unwanted.data(), 1) == 0);
  }

 private:
  void check(bool is_good) const {
    if (!is_good)
      file_.refuse("it is not a NumPy archive, or is truncated or damaged; copy or save it again");
  }

  InputFile file_;
  std::unique_ptr<zip_t, decltype(&zip_discard)> zip_;
};

/// Each read unpacks it from its start, so it is read whole.
StoredArray open_member(const std::shared_ptr<Archive>& archive, std::size_t index) {
  const auto has_header = std::make_shared<bool>(false);
  const StoredArray member =
      open_npy_in({archive->entry(index).size, [=](std::size_t offset, std::span<std::byte> into) {
                     archive->unpack(index, offset, into, *has_header);
                   }});
  *has_header = true;
  const auto read = [unmoved = member.in_best_order()](std::span<std::byte> values) {
    unmoved.read_part({unmoved.spec.shape}, values.data());
  };
  return {"NumPy archive", member.spec, {}, read, {}, member.order};
}

}  // namespace

Contents list_npz(const std::filesystem::path& path) {
  const auto archive = std::make_shared<Archive>(path);
  FileInfo info{"NumPy archive", {}};
  for (std::size_t index = 0; index < archive->size(); ++index) {
    std::string name = archive->entry(index).name;
    if (name.ends_with(".npy")) name.resize(name.size() - 4);
    try {
      const auto [shape, dtype] = open_member(archive, index).spec;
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
            StoredArray member = open_member(archive, found - info.variables.begin());
            member.name = name;
            return member;
          }};
}

}  // namespace ndcl
