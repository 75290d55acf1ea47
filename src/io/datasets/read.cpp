// Plain HDF5, in which element [i, j, k] of h5py is (i, j, k).

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <memory>
#include <set>

#include "core/arithmetic.hpp"
#include "data/strided_copy.hpp"
#include "io/datasets/attributes.hpp"
#include "io/formats.hpp"
#include "io/input_file.hpp"
#include "io/location.hpp"
#include "io/mat/matio.hpp"
#include "io/variable_choice.hpp"

namespace ndcl {
namespace {

constexpr std::size_t max_datasets = 100'000;

/// Whichever thread lets go of it last closes it, under the lock.
std::shared_ptr<const hdf5::Id> shared_id(hid_t id) {
  return {new hdf5::Id(id), [](const hdf5::Id* own) {
            const MatioScope scope;
            std::default_delete<const hdf5::Id>()(own);
          }};
}

VariableInfo describe_dataset(hid_t dataset, std::string name) {
  const hdf5::Id space = H5Dget_space(dataset);
  const hdf5::Id type = H5Dget_type(dataset);
  std::vector<hsize_t> lengths(std::max(H5Sget_simple_extent_ndims(space), 0));
  H5Sget_simple_extent_dims(space, lengths.data(), nullptr);
  if (H5Sget_simple_extent_type(space) == H5S_NULL) lengths = {0};
  double count = 1;
  for (const hsize_t length : lengths) count *= static_cast<double>(std::max<hsize_t>(length, 1));
  if (lengths.size() > Shape::max_rank || count > static_cast<double>(Shape::max_count))
    return {std::move(name), {}, {}, "too large"};
  const Shape shape(std::vector<std::size_t>(lengths.begin(), lengths.end()));
  const std::optional<DType> dtype = hdf5::dtype_in(type);
  if (!dtype)
    return {std::move(name), shape, {}, H5Tget_class(type) == H5T_STRING ? "text" : "not numeric"};
  return {std::move(name), shape, dtype, "numeric", hdf5::read_geometry(dataset, shape.rank())};
}

/// Breadth first, since HDF5's own walk is recursive. Links to elsewhere are not followed.
std::vector<VariableInfo> list_datasets(const std::filesystem::path& path, hid_t file) {
  constexpr std::ptrdiff_t max_depth = 100;
  struct Found {
    std::vector<std::string> names{""};
    std::string group;
  } found;
  const auto add = [](hid_t, const char* name, const H5L_info_t* link, void* data) -> herr_t {
    auto& [names, group] = *static_cast<Found*>(data);
    if (link->type == H5L_TYPE_HARD) names.push_back(group + name);
    return names.size() > max_datasets ? 1 : 0;
  };
  std::vector<VariableInfo> datasets;
  std::set<haddr_t> groups;
  for (std::size_t i = 0; i < found.names.size(); ++i) {
    const std::string name = found.names[i];
    const hdf5::Id object = H5Oopen(file, ("/" + name).c_str(), H5P_DEFAULT);
    if (H5Iget_type(object) == H5I_DATASET) datasets.push_back(describe_dataset(object, name));
    hobj_ref_t address{};
    if (object >= 0 &&
        (H5Iget_type(object) != H5I_GROUP ||
         (H5Rcreate(&address, object, ".", H5R_OBJECT, -1) >= 0 && !groups.insert(address).second)))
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

void check_filters(const std::filesystem::path& path, hid_t layout) {
  for (int i = 0; i < H5Pget_nfilters(layout); ++i) {
    std::array<char, 64> name{};
    const H5Z_filter_t filter =
        H5Pget_filter2(layout, i, nullptr, nullptr, nullptr, name.size() - 1, name.data(), nullptr);
    if (H5Zfilter_avail(filter) > 0) continue;
    refuse_read(
        path,
        fmt::format("it is compressed with the filter {} ({}), for which HDF5_PLUGIN_PATH has no "
                    "plugin; install that, or save it with gzip",
                    filter, name.data()));
  }
}

/// Whole chunks, a few megabytes of them, with runs that are long both in the file and in memory.
Shape box_of_chunks(hid_t layout, const ArraySpec& spec) {
  const std::size_t rank = spec.shape.rank();
  std::vector<hsize_t> chunk(rank, 1);
  if (H5Pget_layout(layout) == H5D_CHUNKED)
    H5Pget_chunk(layout, static_cast<int>(rank), chunk.data());
  Shape box;
  for (std::size_t axis = 0; axis < rank; ++axis)
    box = box.with(
        axis, std::clamp<std::size_t>(chunk[axis], 1, std::max<std::size_t>(1, spec.shape[axis])));
  const auto grow = [&](std::size_t axis, std::size_t most) {
    const std::size_t times =
        std::max<std::size_t>(1, (std::size_t{16} << 20) / size_of(spec.dtype) / box.count());
    box = box.with(
        axis, box[axis] * std::clamp<std::size_t>(
                              divide_up(std::min(most, spec.shape[axis]), box[axis]), 1, times));
  };
  grow(0, 64);
  for (std::size_t axis = rank; axis-- > 0;) grow(axis, SIZE_MAX);
  return box;
}

/// Reads what a part has of one box. HDF5 gives that with the last axis varying fastest.
bool read_box(hid_t dataset, DType dtype, const Part& part, const Part& box, std::byte* slab,
              std::vector<std::byte>& buffer) {
  const std::size_t element = size_of(dtype);
  const hdf5::Id in_file = H5Dget_space(dataset);
  const int rank = H5Sget_simple_extent_ndims(in_file);
  std::vector<hsize_t> start(rank);
  std::vector<hsize_t> lengths(rank);
  std::vector<CopyAxis> axes;
  std::size_t bytes = element;
  slab += part.offset * element;
  for (std::size_t axis = rank; axis-- > 0;) {
    const std::size_t end =
        std::min(box.start[axis] + box.shape[axis], part.start[axis] + part.shape[axis]);
    start[axis] = std::max(box.start[axis], part.start[axis]);
    if (start[axis] >= end) return true;
    lengths[axis] = end - start[axis];
    axes.push_back({lengths[axis], bytes, part.slab.stride(axis) * element});
    slab += (start[axis] - part.start[axis]) * axes.back().to;
    bytes *= lengths[axis];
  }
  buffer.resize(std::max(buffer.size(), bytes));
  if (rank > 0)
    H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start.data(), nullptr, lengths.data(), nullptr);
  if (H5Dread(dataset, hdf5::Id(hdf5::new_h5py_type(dtype, hdf5::Id(H5Dget_type(dataset)))),
              hdf5::Id(H5Screate_simple(rank, lengths.data(), nullptr)), in_file, H5P_DEFAULT,
              buffer.data()) < 0)
    return false;
  copy_strided(buffer.data(), slab, axes, element);
  return true;
}

PartReader reading_dataset(const std::filesystem::path& path,
                           const std::shared_ptr<const hdf5::Id>& dataset, const ArraySpec& spec,
                           bool is_in_this_file) {
  const hdf5::Id layout = H5Dget_create_plist(*dataset);
  const hdf5::Id stored = H5Dget_type(*dataset);
  check_filters(path, layout);
  if (H5Pget_layout(layout) != H5D_VIRTUAL && hdf5::promises_too_much(*dataset))
    refuse_read(path, fmt::format("it describes {}, far more than it stores", to_string(spec)));
  if (!hdf5::finds_every_chunk(*dataset))
    refuse_read(path, "its index of chunks is damaged; copy or save it again");

  // Values that lie in one piece as they will in memory need neither the library nor its lock.
  if (const haddr_t offset = H5Dget_offset(*dataset);
      is_in_this_file && offset != HADDR_UNDEF && H5Dget_storage_size(*dataset) == spec.bytes() &&
      H5Tequal(stored, hdf5::Id(hdf5::new_h5py_type(spec.dtype, stored))) > 0) {
    const auto file = std::make_shared<InputFile>(path);
    file->require(offset, spec.bytes());
    return reading_ranges(spec, reversed_order(spec.shape.rank()),
                          [=](std::size_t first, std::span<std::byte> bytes) {
                            file->read(offset + first * size_of(spec.dtype), bytes);
                          });
  }
  return [=, box = box_of_chunks(layout, spec)](const Part& part, std::byte* slab) {
    const MatioScope scope;
    std::vector<std::byte> buffer;
    for_each_box(spec.shape, reversed_order(spec.shape.rank()), box, [&](const Part& one) {
      if (!read_box(*dataset, spec.dtype, part, one, slab, buffer))
        refuse_read(path, "its values are damaged; copy or save it again");
    });
  };
}

StoredArray open_dataset(const std::filesystem::path& path, hid_t file, const std::string& name,
                         const std::vector<VariableInfo>& all) {
  const MatioScope scope;
  const auto dataset = shared_id(H5Dopen2(file, name.c_str(), H5P_DEFAULT));
  if (*dataset < 0) refuse_variable(path, fmt::format("it has no dataset '{}'", name), all);
  VariableInfo info = describe_dataset(*dataset, name);
  if (!info.dtype) refuse_variable(path, fmt::format("'{}' is {}", name, info.kind), all);
  const ArraySpec spec{info.shape, *info.dtype};
  const bool is_listed = std::ranges::count(all, name, &VariableInfo::name) > 0;
  return {"HDF5",
          spec,
          std::move(info.geometry),
          {},
          reading_dataset(path, dataset, spec, is_listed),
          reversed_order(spec.shape.rank()),
          name};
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

/// Empty if a name must choose among them.
std::string default_scan(const std::vector<std::string>& groups) {
  if (std::ranges::count(groups, "dataset") > 0) return "dataset";
  return groups.size() == 1 ? groups.front() : "";
}

}  // namespace

Contents list_hdf5(const std::filesystem::path& path) {
  const MatioScope scope;
  const auto file = shared_id(H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT));
  if (*file < 0) refuse_read(path, "it is not a whole HDF5 file, or another program is writing it");
  std::vector<VariableInfo> datasets = list_datasets(path, *file);
  const bool is_fastmri = name_fastmri_axes(datasets, *file);
  const std::vector<std::string> groups = hdf5::ismrmrd_groups(*file);
  const std::string group = default_scan(groups);
  const Contents scan =
      group.empty() ? Contents() : Contents::only(path, open_ismrmrd(path, group));
  return {scan.open ? scan.info : FileInfo{"HDF5", datasets}, [=](std::string name) {
            if (name.starts_with('/')) name.erase(0, 1);
            if (scan.open && (name.empty() || name == group)) return scan.open("");
            if (std::ranges::count(groups, name) > 0) return open_ismrmrd(path, name);
            if (name.empty() && !groups.empty()) {
              refuse_read(path,
                          fmt::format("it holds several scans; write PATH:NAME with one of {}",
                                      fmt::join(groups, ", ")));
            }
            if (name.empty()) name = is_fastmri ? "kspace" : default_variable(path, datasets);
            StoredArray stored = open_dataset(path, *file, name, datasets);
            if (is_fastmri && name == "kspace")
              stored.geometry = std::ranges::find(datasets, name, &VariableInfo::name)->geometry;
            return stored;
          }};
}

}  // namespace ndcl
