#include "io/hdf5.hpp"

#include "io/mat/matio.hpp"

namespace ndcl::hdf5 {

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
  const MatioScope unreported;
  hsize_t found = 0;
  for (int axis = 0; found < listed && axis < rank;) {
    hsize_t bytes = 0;
    if (H5Dget_chunk_storage_size(dataset, corner.data(), &bytes) >= 0 && bytes > 0) ++found;
    for (axis = 0; axis < rank && (corner[axis] += chunk[axis]) >= lengths[axis]; ++axis)
      corner[axis] = 0;
  }
  return found == listed;
}

}  // namespace ndcl::hdf5
