// Plain HDF5 as h5py writes it.

#include <fmt/format.h>

#include <algorithm>

#include "io/datasets/attributes.hpp"
#include "io/formats.hpp"
#include "io/input_file.hpp"
#include "io/mat/matio.hpp"

namespace ndcl {
namespace {

/// Refuses to replace what is no array: raw data, a group, or a dataset of another kind.
void check_predecessor(const SaveRequest& request, const std::filesystem::path& old) {
  const MatioScope scope;
  const hdf5::Id file = H5Fopen(old.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT);
  if (!request.keeps_others) {
    if (file < 0 || hdf5::ismrmrd_groups(file).empty()) return;
    refuse_write(
        request.path,
        "it holds ISMRMRD raw data, which ndcl only reads; give another file, or PATH:NAME");
  }
  if (file < 0) {
    refuse_write(request.path,
                 "its other datasets cannot be kept, since it is not a whole HDF5 file or another "
                 "program is writing it; save to a new file");
  }
  // Through a link, HDF5 would change another file in place.
  for (std::size_t end = 0; (end = request.name.find('/', end + 1)) != std::string::npos;) {
    H5L_info_t link{};
    if (H5Lget_info(file, request.name.substr(0, end).c_str(), &link, H5P_DEFAULT) >= 0 &&
        link.type != H5L_TYPE_HARD)
      refuse_write(request.path, fmt::format("'{}' is a link; name the place that it leads to",
                                             request.name.substr(0, end)));
  }
  const hdf5::Id object = H5Oopen(file, request.name.c_str(), H5P_DEFAULT);
  if (object < 0 ||
      (H5Iget_type(object) == H5I_DATASET && hdf5::dtype_in(hdf5::Id(H5Dget_type(object)))))
    return;
  refuse_write(
      request.path,
      fmt::format("'{}' is a group or holds no numbers, and is not replaced; give another name",
                  request.name));
}

bool remove_old_dataset(hid_t file, const char* name) {
  const MatioScope unreported;
  return H5Lexists(file, name, H5P_DEFAULT) <= 0 || H5Ldelete(file, name, H5P_DEFAULT) >= 0;
}

/// Makes the dataset with a layout, and gives it to `fill`.
void add_dataset(OutputFile& output, const SaveRequest& request,
                 const std::function<void(hid_t)>& set_layout,
                 const std::function<bool(hid_t)>& fill) {
  if (request.keeps_others) output.begin_update();
  const std::filesystem::path old = output.temporary().predecessor();
  const bool has_old = exists(old) && !is_empty(old);
  if (has_old) check_predecessor(request, old);
  if (has_old && request.keeps_others) {
    const InputFile others(old);
    output.append(others, 0, others.size());
  }
  const Shape& shape = request.array.shape();
  hdf5::write_into(output, request.array.bytes(), [&](const std::filesystem::path& path) {
    // ext4 flushes a truncated file on closing, so it is closed while it holds no values.
    if (output.size() == 0 &&
        H5Fclose(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT)) < 0)
      return false;
    const hdf5::Id file = H5Fopen(path.c_str(), H5F_ACC_RDWR, H5P_DEFAULT);
    const hdf5::Id links = H5Pcreate(H5P_LINK_CREATE);
    H5Pset_create_intermediate_group(links, 1);
    H5Pset_char_encoding(links, H5T_CSET_UTF8);
    const hdf5::Id layout = H5Pcreate(H5P_DATASET_CREATE);
    if (shape.count() > 0) set_layout(layout);
    const std::vector<hsize_t> lengths(shape.begin(), shape.end());
    if (!remove_old_dataset(file, request.name.c_str())) return false;
    const hdf5::Id dataset = H5Dcreate2(
        file, request.name.c_str(), hdf5::Id(hdf5::new_h5py_type(request.array.dtype())),
        hdf5::Id(H5Screate_simple(static_cast<int>(lengths.size()), lengths.data(), nullptr)),
        links, layout, H5P_DEFAULT);
    return dataset >= 0 && hdf5::write_geometry(dataset, shape.rank(), request.geometry) &&
           (shape.count() == 0 || fill(dataset)) && H5Fflush(file, H5F_SCOPE_LOCAL) >= 0;
  });
}

}  // namespace

Blank begin_hdf5(const SaveRequest& request) {
  Blank blank{std::make_unique<OutputFile>(request.path)};
  blank.room.order = reversed_order(request.array.shape().rank());
  const auto set_layout = [](hid_t layout) {
    H5Pset_alloc_time(layout, H5D_ALLOC_TIME_EARLY);
    H5Pset_fill_time(layout, H5D_FILL_TIME_NEVER);
  };
  add_dataset(*blank.file, request, set_layout, [&](hid_t dataset) {
    blank.room.offset = H5Dget_offset(dataset);
    return blank.room.offset != HADDR_UNDEF;
  });
  return blank;
}

void pack_hdf5(const SaveRequest& request, const PartReader& values) {
  const ArraySpec& spec = request.array.spec();
  const std::size_t rank = spec.shape.rank();
  const auto set_layout = [&](hid_t layout) {
    if (rank == 0) return;
    H5Pset_chunk(layout, static_cast<int>(rank),
                 hdf5::chunk_of({spec.shape.begin(), spec.shape.end()}, spec.dtype).data());
    H5Pset_shuffle(layout);
    H5Pset_deflate(layout, deflate_level);
  };
  OutputFile file(request.path);
  add_dataset(file, request, set_layout, [&](hid_t dataset) {
    bool is_written = true;
    read_in_order(spec, reversed_order(rank), values,
                  [&](const Part& part, std::span<const std::byte> bytes) {
                    const std::vector<hsize_t> start(part.start.begin(), part.start.end());
                    const std::vector<hsize_t> lengths(part.shape.begin(), part.shape.end());
                    const hdf5::Id in_file = H5Dget_space(dataset);
                    if (rank > 0)
                      H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start.data(), nullptr,
                                          lengths.data(), nullptr);
                    is_written =
                        is_written && H5Dwrite(dataset, hdf5::Id(hdf5::new_h5py_type(spec.dtype)),
                                               hdf5::Id(H5Screate_simple(static_cast<int>(rank),
                                                                         lengths.data(), nullptr)),
                                               in_file, H5P_DEFAULT, bytes.data()) >= 0;
                  });
    return is_written;
  });
  file.commit();
}

}  // namespace ndcl
