#include "io/hdf5.hpp"

#include <cerrno>

#include "io/hdf5_scope.hpp"
#include "io/input_file.hpp"
#include "io/mat/sparse.hpp"
#include "io/output_file.hpp"
#include "ndcl/core/path.hpp"
#include "system/files.hpp"

namespace ndcl::hdf5 {

hid_t open_file(const std::filesystem::path& path, bool for_writing) {
  const hid_t file =
      H5Fopen(text_of(path).c_str(), for_writing ? H5F_ACC_RDWR : H5F_ACC_RDONLY, H5P_DEFAULT);
  if (void* descriptor = nullptr; file >= 0 && !for_writing &&
                                  H5Pget_driver(Id(H5Fget_access_plist(file))) == H5FD_SEC2 &&
                                  H5Fget_vfd_handle(file, H5P_DEFAULT, &descriptor) >= 0)
    system::share_descriptor(*static_cast<int*>(descriptor), path);
  return file;
}

std::shared_ptr<const Id> shared_id(hid_t id) {
  return {new Id(id), [](const Id* own) {
            const Hdf5Scope scope;
            std::default_delete<const Id>()(own);
          }};
}

std::filesystem::path file_of(hid_t object) {
  return path_of(
      text_from([&](char* text, std::size_t size) { return H5Fget_name(object, text, size); }));
}

bool finds_every_chunk(hid_t dataset) {
  const Id layout = H5Dget_create_plist(dataset);
  if (H5Pget_layout(layout) != H5D_CHUNKED) return true;
  const Id space = H5Dget_space(dataset);
  std::array<hsize_t, H5S_MAX_RANK> lengths{};
  std::array<hsize_t, H5S_MAX_RANK> chunk{};
  std::array<hsize_t, H5S_MAX_RANK> corner{};
  const int rank = H5Sget_simple_extent_dims(space, lengths.data(), nullptr);
  hsize_t listed = 0;
  if (H5Pget_chunk(layout, rank, chunk.data()) != rank ||
      H5Dget_num_chunks(dataset, space, &listed) < 0)
    return false;

  // Asking for a chunk that was never written is an error to HDF5, but not to us.
  const Hdf5Scope unreported;
  hsize_t found = 0;
  for (int axis = 0; found < listed && axis < rank;) {
    hsize_t bytes = 0;
    if (H5Dget_chunk_storage_size(dataset, corner.data(), &bytes) >= 0 && bytes > 0) ++found;
    for (axis = 0; axis < rank && (corner[axis] += chunk[axis]) >= lengths[axis]; ++axis)
      corner[axis] = 0;
  }
  return found == listed;
}

std::size_t count_of(hid_t dataset) {
  return std::max<hssize_t>(H5Sget_simple_extent_npoints(Id(H5Dget_space(dataset))), 0);
}

bool promises_too_much(hid_t dataset) {
  const std::size_t size = std::max<std::size_t>(1, H5Tget_size(Id(H5Dget_type(dataset))));
  if (H5Dget_offset(dataset) != HADDR_UNDEF)
    return count_of(dataset) > H5Dget_storage_size(dataset) / size;
  return count_of(dataset) > max_unstored_bytes / size &&
         count_of(dataset) / best_deflation > H5Dget_storage_size(dataset) / size;
}

void write_into(const OutputFile& file, std::size_t bytes,
                const std::function<bool(const std::filesystem::path&)>& write) {
  // HDF5 cannot close a file whose write failed, and then crashes when the program exits.
  constexpr std::size_t room_for_metadata = std::size_t{64} << 10;
  file.temporary().check_room(room_for_metadata + bytes + bytes / 512);

  Hdf5Scope scope;
  errno = 0;
  const bool is_written = write(file.temporary().path());
  if (const std::string error = scope.take_error(); !is_written || !error.empty())
    file.refuse_incomplete(errno != 0 ? std::generic_category().message(errno) : error);
}

}  // namespace ndcl::hdf5
