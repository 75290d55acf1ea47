// What an HDF5 file holds, and which of that a name means.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "io/datasets/attributes.hpp"
#include "io/datasets/dataset.hpp"
#include "io/formats.hpp"
#include "io/hdf5_scope.hpp"
#include "io/ismrmrd/raw_scan.hpp"
#include "io/location.hpp"
#include "io/variable_choice.hpp"
#include "ndcl/core/error.hpp"

namespace ndcl {
namespace {

constexpr std::size_t max_datasets = 100'000;
constexpr std::string_view broken_link = "link to a missing file or dataset";

/// Whether it has not been met under another name.
bool is_new_group(hid_t group, std::set<std::pair<std::filesystem::path, hobj_ref_t>>& groups) {
  hobj_ref_t address{};
  std::error_code ignored;
  return H5Rcreate(&address, group, ".", H5R_OBJECT, -1) < 0 ||
         groups.emplace(canonical(hdf5::file_of(group), ignored), address).second;
}

/// Breadth first, since HDF5's own walk is recursive. What a soft link leads to has a name of its
/// own.
std::vector<VariableInfo> list_datasets(const std::filesystem::path& path, hid_t file) {
  constexpr std::ptrdiff_t max_depth = 100;
  struct Found {
    std::vector<std::string> names{""};
    std::set<std::string> links;
    std::string group;
  } found;
  const auto add = [](hid_t, const char* name, const H5L_info_t* link, void* data) -> herr_t {
    auto& [names, links, group] = *static_cast<Found*>(data);
    if (link->type != H5L_TYPE_SOFT) names.push_back(group + name);
    if (link->type == H5L_TYPE_EXTERNAL) links.insert(group + name);
    return names.size() > max_datasets ? 1 : 0;
  };
  std::vector<VariableInfo> datasets;
  std::set<std::pair<std::filesystem::path, hobj_ref_t>> groups;
  for (std::size_t i = 0; i < found.names.size(); ++i) {
    const std::string name = found.names[i];
    const hdf5::Id object = H5Oopen(file, ("/" + name).c_str(), H5P_DEFAULT);
    if (object < 0 && found.links.contains(name)) {
      datasets.push_back({name, {}, {}, std::string(broken_link)});
      continue;
    }
    if (H5Iget_type(object) == H5I_DATASET) datasets.push_back(describe_dataset(object, name));
    if (object >= 0 && (H5Iget_type(object) != H5I_GROUP || !is_new_group(object, groups)))
      continue;
    found.group = name.empty() ? "" : name + "/";
    const herr_t status = H5Literate(object, H5_INDEX_NAME, H5_ITER_INC, nullptr, add, &found);
    if (status < 0) refuse_read(path, "it is damaged; copy or save it again");
    if (status > 0 || std::ranges::count(name, '/') >= max_depth) {
      refuse_read(path, fmt::format("it has more than {} objects, or groups more than {} deep",
                                    max_datasets, max_depth));
    }
  }
  std::ranges::sort(datasets, {}, &VariableInfo::name);
  return datasets;
}

/// fastMRI keeps its k-space as a plain array, beside the header that it came with.
bool name_fastmri_axes(std::vector<VariableInfo>& datasets, hid_t file) {
  const auto kspace = std::ranges::find(datasets, "kspace", &VariableInfo::name);
  if (kspace == datasets.end() || H5Lexists(file, "ismrmrd_header", H5P_DEFAULT) <= 0) return false;
  if (kspace->shape.rank() == 3) kspace->geometry.axes = {Axis::slice, Axis::x, Axis::y};
  if (kspace->shape.rank() == 4)
    kspace->geometry.axes = {Axis::slice, Axis::coil, Axis::x, Axis::y};
  return true;
}

/// What cannot be found may be the data.
std::string default_dataset(const std::filesystem::path& path,
                            const std::vector<VariableInfo>& datasets) {
  const auto broken = std::ranges::find(datasets, broken_link, &VariableInfo::kind);
  if (broken == datasets.end()) return default_variable(path, datasets);
  refuse_variable(path, fmt::format("'{}' is a {}", broken->name, broken_link), datasets);
}

/// The scans of ISMRMRD's groups. One with images in several encodings has a name for each.
class Scans {
 public:
  Scans(std::filesystem::path path, hid_t file)
      : path_(std::move(path)), groups_(hdf5::ismrmrd_groups(file)) {}

  /// Empty if there is none, or a name must choose among them.
  [[nodiscard]] std::string default_group() const {
    if (std::ranges::count(groups_, "dataset") > 0) return "dataset";
    return groups_.size() == 1 ? groups_.front() : "";
  }

  /// Nothing if the name is not a scan's.
  [[nodiscard]] std::optional<StoredArray> open(std::string name) const {
    if (name.empty()) name = default_group();
    if (name.empty() && !groups_.empty()) refuse_several("scans", groups_);
    const std::string group = name.substr(0, name.find('/'));
    if (std::ranges::count(groups_, group) == 0 ||
        (name != group && !name.starts_with(group + "/encoding_")))
      return std::nullopt;
    std::vector<std::string> names;
    const std::set<std::size_t> encodings = RawScan::encodings(path_, group);
    for (const std::size_t encoding : encodings) {
      names.push_back(name_of_scan(group, encoding));
      if (name == names.back() || (name == group && encodings.size() == 1))
        return open_ismrmrd(path_, group, encoding);
    }
    if (name != group) return std::nullopt;
    refuse_several("encodings", names);
  }

  [[nodiscard]] FileInfo list(const std::string& group) const {
    FileInfo info{"ISMRMRD", {}};
    for (const std::size_t encoding : RawScan::encodings(path_, group)) {
      const std::string name = name_of_scan(group, encoding);
      try {
        const StoredArray scan = open_ismrmrd(path_, group, encoding);
        info.variables.push_back(
            {name, scan.spec.shape, scan.spec.dtype, "numeric", scan.geometry});
      } catch (const UsageError&) {
        info.variables.push_back({name, {}, {}, "unreadable"});
      }
    }
    return info;
  }

 private:
  static std::string name_of_scan(const std::string& group, std::size_t encoding) {
    return fmt::format("{}/encoding_{}", group, encoding);
  }

  [[noreturn]] void refuse_several(std::string_view what,
                                   const std::vector<std::string>& names) const {
    refuse_read(path_, fmt::format("it holds several {}; write PATH:NAME with one of {}", what,
                                   fmt::join(names, ", ")));
  }

  std::filesystem::path path_;
  std::vector<std::string> groups_;
};

}  // namespace

Contents list_hdf5(const std::filesystem::path& path) {
  const Hdf5Scope scope;
  const auto file = hdf5::shared_id(hdf5::open_file(path));
  if (*file < 0) refuse_read(path, "it is not a whole HDF5 file, or another program is writing it");
  std::vector<VariableInfo> datasets = list_datasets(path, *file);
  const bool is_fastmri = name_fastmri_axes(datasets, *file);
  const Scans scans(path, *file);
  const std::string group = scans.default_group();
  // Finding a scan's shape takes reading it, which is done once.
  Contents only{{"HDF5", datasets}, {}};
  if (!group.empty() && RawScan::encodings(path, group).size() == 1) {
    only = Contents::only(path, scans.open(group).value());
  } else if (!group.empty()) {
    only.info = scans.list(group);
  }
  return {only.info, [=](std::string name) {
            if (name.starts_with('/')) name.erase(0, 1);
            if (only.open && (name.empty() || name == group)) return only.open("");
            if (std::optional<StoredArray> scan = scans.open(name)) return *std::move(scan);
            if (name.empty()) name = is_fastmri ? "kspace" : default_dataset(path, datasets);
            StoredArray stored = open_dataset(path, *file, name, datasets);
            if (is_fastmri && name == "kspace")
              stored.geometry.axes =
                  std::ranges::find(datasets, name, &VariableInfo::name)->geometry.axes;
            return stored;
          }};
}

}  // namespace ndcl
