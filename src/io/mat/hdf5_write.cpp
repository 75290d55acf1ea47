// Variables of MAT v7.3, which is HDF5 with the axes reversed and a few attributes.

#include <algorithm>

#include "io/hdf5_chunks.hpp"
#include "io/mat/write.hpp"
#include "ndcl/core/path.hpp"

namespace ndcl {
namespace {

using hdf5::Id;

bool set_attribute(hid_t object, const char* name, hid_t type, const void* value) {
  const Id attribute =
      H5Acreate2(object, name, type, Id(H5Screate(H5S_SCALAR)), H5P_DEFAULT, H5P_DEFAULT);
  return H5Awrite(attribute, type, value) >= 0;
}

/// Without `values`, it sets `room` to where they belong.
bool write_variable(hid_t file, const NamedSpec& variable, const void* values, bool compress,
                    Room& room) {
  const char* const name = variable.name.c_str();
  if (H5Lexists(file, name, H5P_DEFAULT) > 0 && H5Ldelete(file, name, H5P_DEFAULT) < 0)
    return false;

  // An empty array holds its lengths as its values.
  const DType dtype = variable.spec.dtype;
  const bool is_empty = variable.spec.shape.count() == 0;
  const std::vector<std::size_t> lengths = variable.lengths();
  const auto extent = is_empty ? std::vector<hsize_t>{lengths.size()}
                               : std::vector<hsize_t>(lengths.rbegin(), lengths.rend());
  if (is_empty) values = lengths.data();
  const Id type = hdf5::new_type(is_empty ? DType::uint64 : dtype);
  const auto rank = static_cast<int>(extent.size());

  const Id layout = H5Pcreate(H5P_DATASET_CREATE);
  std::optional<hdf5::ChunkWriter> chunks;
  if (compress && !is_empty) chunks.emplace(extent, dtype, false).set_layout(layout);
  if (values == nullptr) {
    H5Pset_alloc_time(layout, H5D_ALLOC_TIME_EARLY);
    H5Pset_fill_time(layout, H5D_FILL_TIME_NEVER);
  }
  const Id dataset =
      H5Dcreate2(file, name, type, Id(H5Screate_simple(rank, extent.data(), nullptr)), H5P_DEFAULT,
                 layout, H5P_DEFAULT);

  if (values == nullptr) room.offset = H5Dget_offset(dataset);

  const std::string_view matlab_class = hdf5::matlab_class_of(dtype);
  const Id text = H5Tcopy(H5T_C_S1);
  H5Tset_size(text, matlab_class.size());
  const std::uint8_t empty = 1;
  const std::int32_t logical = 1;
  return set_attribute(dataset, "MATLAB_class", text, matlab_class.data()) &&
         (!is_empty || set_attribute(dataset, "MATLAB_empty", H5T_NATIVE_UINT8, &empty)) &&
         (dtype != DType::boolean ||
          set_attribute(dataset, "MATLAB_int_decode", H5T_NATIVE_INT32, &logical)) &&
         (values == nullptr ? room.offset != HADDR_UNDEF
          : chunks          ? chunks->append(dataset,
                                             {static_cast<const std::byte*>(values), variable.spec.bytes()})
                            : H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0);
}

bool edit_file(const std::filesystem::path& path, const std::function<bool(hid_t)>& edit) {
  constexpr std::size_t header_block = 512;
  const Id creation = H5Pcreate(H5P_FILE_CREATE);
  H5Pset_userblock(creation, header_block);
  // ext4 flushes a truncated file on closing, so it is closed while it holds no values.
  if (std::filesystem::is_empty(path) &&
      H5Fclose(H5Fcreate(text_of(path).c_str(), H5F_ACC_TRUNC, creation, H5P_DEFAULT)) < 0)
    return false;
  const hid_t file = hdf5::open_file(path, true);
  const bool is_written = edit(file);
  return H5Fclose(file) >= 0 && is_written;
}

/// `edit` adds that many bytes of values, in that many variables.
void edit_output(const OutputFile& file, std::size_t bytes, std::size_t variables,
                 const std::function<bool(hid_t)>& edit) {
  hdf5::write_into(file, bytes + 1024 * variables,
                   [&](const std::filesystem::path& path) { return edit_file(path, edit); });
}

}  // namespace

void append_v7_3(OutputFile& output, const std::vector<NamedValues>& variables, bool compress) {
  std::size_t bytes = 0;
  for (const NamedValues& variable : variables) bytes += variable.values.spec.bytes();
  edit_output(output, bytes, variables.size(), [&](hid_t file) {
    Room unused;
    return std::ranges::all_of(variables, [&](const NamedValues& variable) {
      return write_variable(file, variable.declared(), variable.values.view.data(), compress,
                            unused);
    });
  });
}

Room leave_room_v7_3(OutputFile& output, const NamedSpec& variable) {
  Room room;
  edit_output(output, variable.spec.bytes(), 1,
              [&](hid_t file) { return write_variable(file, variable, nullptr, false, room); });
  return room;
}

}  // namespace ndcl
