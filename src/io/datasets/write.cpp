// Plain HDF5 as h5py writes it.

#include <fmt/format.h>

#include <algorithm>

#include "io/datasets/attributes.hpp"
#include "io/datasets/carried.hpp"
#include "io/formats.hpp"
#include "io/hdf5_chunks.hpp"
#include "io/hdf5_scope.hpp"
#include "io/input_file.hpp"
#include "io/location.hpp"
#include "ndcl/core/path.hpp"

namespace ndcl {
namespace {

/// Refuses to replace what is no plain array: a group, or a dataset of another kind.
void check_old_dataset(const SaveRequest& request, hid_t file) {
  // Through a link, HDF5 would change another file in place.
  for (std::size_t end = 0; (end = request.name.find('/', end + 1)) != std::string::npos;) {
    H5L_info_t link{};
    if (H5Lget_info(file, request.name.substr(0, end).c_str(), &link, H5P_DEFAULT) >= 0 &&
        link.type != H5L_TYPE_HARD)
      refuse_write(request.path, fmt::format("'{}' is a link; name the place that it leads to",
                                             request.name.substr(0, end)));
  }
  const hdf5::Id object = H5Oopen(file, request.name.c_str(), H5P_DEFAULT);
  if (object < 0) return;
  const auto refuse = [&](std::string_view what) {
    refuse_write(request.path, fmt::format("'{}' {}, and is not replaced; give another name",
                                           request.name, what));
  };
  if (H5Iget_type(object) != H5I_DATASET || !hdf5::dtype_in(hdf5::Id(H5Dget_type(object))))
    refuse("is a group or holds no numbers");
  if (hdf5::has_references(object)) refuse("is tied to other objects, such as dimension scales");
}

/// Whether the old file has anything that must be kept. Refuses one where that cannot be done.
bool has_others(const SaveRequest& request, const std::filesystem::path& old) {
  const Hdf5Scope scope;
  const hdf5::Id file = hdf5::open_file(old);
  if (file >= 0 && request.replacing != Replacing::variable &&
      !hdf5::ismrmrd_groups(file).empty()) {
    refuse_write(
        request.path,
        "it holds ISMRMRD raw data, which ndcl only reads; give another file, or PATH:NAME");
  }
  if (request.replacing == Replacing::file) return false;
  if (file < 0) {
    refuse_loss(request.path,
                "its other datasets cannot be kept, since it is not a whole HDF5 file or another "
                "program is writing it",
                request.replacing);
  }
  check_old_dataset(request, file);
  H5G_info_t top{};
  hsize_t user_bytes = 0;
  H5Pget_userblock(hdf5::Id(H5Fget_create_plist(file)), &user_bytes);
  const auto stop = [](hid_t, const char*, const H5A_info_t*, void*) -> herr_t { return 1; };
  return H5Gget_info(file, &top) < 0 || top.nlinks != 1 || user_bytes > 0 ||
         request.name.find('/') != std::string::npos ||
         H5Lexists(file, request.name.c_str(), H5P_DEFAULT) <= 0 ||
         H5Aiterate2(file, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, stop, nullptr) != 0;
}

bool remove_old_dataset(hid_t file, const char* name) {
  const Hdf5Scope unreported;
  return H5Lexists(file, name, H5P_DEFAULT) <= 0 || H5Ldelete(file, name, H5P_DEFAULT) >= 0;
}

/// Makes the dataset with a layout, and gives it to `fill`.
void add_dataset(OutputFile& output, const SaveRequest& request,
                 const std::function<void(hid_t)>& set_layout,
                 const std::function<bool(hid_t)>& fill) {
  if (request.replacing != Replacing::file) output.begin_update();
  const std::filesystem::path old = output.temporary().predecessor();
  if (exists(old) && !is_empty(old) && has_others(request, old)) {
    const InputFile others(old);
    output.append(others, 0, others.size());
  }
  const Shape& shape = request.array.shape();
  const Hdf5Fields& fields = detail::Fields::of(request.geometry).hdf5;
  const std::size_t bytes = request.array.bytes() + (fields.image ? fields.image->size() : 0);
  hdf5::write_into(output, bytes, [&](const std::filesystem::path& path) {
    // ext4 flushes a truncated file on closing, so it is closed while it holds no values.
    if (output.size() == 0 &&
        H5Fclose(H5Fcreate(text_of(path).c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT)) < 0)
      return false;
    const hdf5::Id file = hdf5::open_file(path, true);
    const hdf5::Id links = H5Pcreate(H5P_LINK_CREATE);
    H5Pset_create_intermediate_group(links, 1);
    H5Pset_char_encoding(links, H5T_CSET_UTF8);
    const hdf5::Id layout = H5Pcreate(H5P_DATASET_CREATE);
    if (shape.count() > 0) set_layout(layout);
    hdf5::make_room_for(fields, layout);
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

void check_hdf5_keepable(const SaveRequest& request) {
  has_others(request, request.path);
}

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
  blank.file->reserve_at(blank.room.offset, request.array.bytes());
  return blank;
}

void pack_hdf5(const SaveRequest& request, const PartReader& values) {
  const auto& [shape, dtype] = request.array.spec();
  // Only what has axes and elements can have chunks.
  if (shape.rank() == 0 || shape.count() == 0) {
    const Blank blank = begin_hdf5(request);
    blank.write(request.array.spec(), values);
    return blank.commit();
  }
  hdf5::ChunkWriter chunks({shape.begin(), shape.end()}, dtype, true);
  const auto fill = [&](hid_t dataset) {
    bool is_written = true;
    request.read_in_order(reversed_order(request.array.spec().shape.rank()), values,
                          [&](std::span<const std::byte> bytes) {
                            is_written = is_written && chunks.append(dataset, bytes);
                          });
    return is_written;
  };
  OutputFile file(request.path);
  add_dataset(
      file, request, [&](hid_t layout) { chunks.set_layout(layout); }, fill);
  file.commit();
}

}  // namespace ndcl
