#include "io/datasets/dataset.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "core/arithmetic.hpp"
#include "data/strided_copy.hpp"
#include "io/datasets/attributes.hpp"
#include "io/datasets/packing.hpp"
#include "io/datasets/storage.hpp"
#include "io/hdf5_scope.hpp"
#include "io/input_file.hpp"
#include "io/location.hpp"
#include "io/variable_choice.hpp"

namespace ndcl {
namespace {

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
bool read_box(hid_t dataset, DType dtype, const std::optional<hdf5::Packing>& packing,
              const Part& part, const Part& box, std::byte* slab, std::vector<std::byte>& buffer) {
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
  if (packing) packing->unpack({buffer.data(), bytes});
  copy_strided(buffer.data(), slab, axes, element);
  return true;
}

/// Of the array with its axes reversed, which HDF5 puts straight into the slab.
bool read_reversed(hid_t dataset, DType dtype, const Part& part, std::byte* slab) {
  const hdf5::Id in_file = H5Dget_space(dataset);
  const int rank = H5Sget_simple_extent_ndims(in_file);
  std::vector<hsize_t> start;
  std::vector<hsize_t> lengths;
  std::vector<hsize_t> slab_lengths;
  std::vector<hsize_t> slab_start;
  for (std::size_t axis = rank; axis-- > 0;) {
    start.push_back(part.start[axis]);
    lengths.push_back(part.shape[axis]);
    slab_start.push_back(part.offset / part.slab.stride(axis) % part.slab[axis]);
    slab_lengths.push_back(part.slab[axis]);
  }
  const hdf5::Id in_slab = H5Screate_simple(rank, slab_lengths.data(), nullptr);
  H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start.data(), nullptr, lengths.data(), nullptr);
  H5Sselect_hyperslab(in_slab, H5S_SELECT_SET, slab_start.data(), nullptr, lengths.data(), nullptr);
  return H5Dread(dataset, hdf5::Id(hdf5::new_h5py_type(dtype, hdf5::Id(H5Dget_type(dataset)))),
                 in_slab, in_file, H5P_DEFAULT, slab) >= 0;
}

void set_readers(StoredArray& array, const std::filesystem::path& path,
                 const std::shared_ptr<const hdf5::Id>& dataset,
                 const std::optional<hdf5::Packing>& packing) {
  const ArraySpec spec = array.spec;
  array.order = reversed_order(spec.shape.rank());
  const hdf5::Id layout = H5Dget_create_plist(*dataset);
  const hdf5::Id stored = H5Dget_type(*dataset);
  hdf5::require_filters(*dataset);
  if (H5Pget_layout(layout) != H5D_VIRTUAL && hdf5::promises_too_much(*dataset))
    refuse_read(path, fmt::format("it describes {}, far more than it stores", to_string(spec)));
  if (!hdf5::finds_every_chunk(*dataset))
    refuse_read(path, "its index of chunks is damaged; copy or save it again");

  // Values that lie in one piece as they will in memory need neither the library nor its lock.
  if (const haddr_t offset = H5Dget_offset(*dataset);
      !packing && offset != HADDR_UNDEF && H5Dget_storage_size(*dataset) == spec.bytes() &&
      H5Tequal(stored, hdf5::Id(hdf5::new_h5py_type(spec.dtype, stored))) > 0) {
    const auto file = std::make_shared<InputFile>(hdf5::file_of(*dataset));
    file->require(offset, spec.bytes());
    return array.read_from(array.order, [=](std::size_t first, std::span<std::byte> bytes) {
      file->read(offset + first * size_of(spec.dtype), bytes);
    });
  }
  const auto require = [path](bool is_read) {
    if (!is_read) refuse_read(path, "its values are damaged; copy or save it again");
  };
  array.read_part = [=, box = box_of_chunks(layout, spec)](const Part& part, std::byte* slab) {
    const Hdf5Scope scope;
    std::vector<std::byte> buffer;
    for_each_box(spec.shape, reversed_order(spec.shape.rank()), box, [&](const Part& one) {
      require(read_box(*dataset, spec.dtype, packing, part, one, slab, buffer));
    });
  };
  if (packing) return;
  array.read_unmoved = [=](const Part& part, std::byte* slab) {
    const Hdf5Scope scope;
    require(part.shape.count() == 0 || read_reversed(*dataset, spec.dtype, part, slab));
  };
}

}  // namespace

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
  std::optional<DType> dtype = hdf5::dtype_in(type);
  if (!dtype)
    return {std::move(name), shape, {}, H5Tget_class(type) == H5T_STRING ? "text" : "not numeric"};
  if (const auto packing = hdf5::Packing::of(dataset, *dtype)) dtype = packing->dtype;
  return {std::move(name), shape, dtype, "numeric", hdf5::read_geometry(dataset, shape.rank())};
}

StoredArray open_dataset(const std::filesystem::path& path, hid_t file, const std::string& name,
                         const std::vector<VariableInfo>& all) {
  const Hdf5Scope scope;
  const auto dataset = hdf5::shared_id(H5Dopen2(file, name.c_str(), H5P_DEFAULT));
  if (const auto listed = std::ranges::find(all, name, &VariableInfo::name); *dataset < 0) {
    if (listed != all.end()) refuse_read(path, fmt::format("'{}' is a {}", name, listed->kind));
    refuse_variable(path, fmt::format("it has no dataset '{}'", name), all);
  }
  VariableInfo info = describe_dataset(*dataset, name);
  if (!info.dtype) refuse_variable(path, fmt::format("'{}' is {}", name, info.kind), all);
  const ArraySpec spec{info.shape, *info.dtype};
  const auto packing =
      hdf5::Packing::of(*dataset, hdf5::dtype_in(hdf5::Id(H5Dget_type(*dataset))).value());
  std::vector<std::string> used;
  if (packing) used.assign(hdf5::Packing::attributes.begin(), hdf5::Packing::attributes.end());
  hdf5::carry_attributes(*dataset, info.geometry, used);

  StoredArray stored{"HDF5", spec, std::move(info.geometry)};
  stored.name = name;
  set_readers(stored, path, dataset, packing);
  stored.sources = hdf5::require_sources(*dataset);
  if (const auto home = hdf5::file_of(*dataset); !share_a_file(home, path)) {
    stored.sources.push_back({home, hdf5::text_from([&](char* text, std::size_t size) {
                                return H5Iget_name(*dataset, text, size);
                              })});
  }
  return stored;
}

}  // namespace ndcl
