#pragma once

#include "io/hdf5.hpp"
#include "ndcl/data/geometry.hpp"

namespace ndcl::hdf5 {

// What a plain HDF5 dataset says beside its values, by the conventions of h5py, Fiji and ilastik.

/// That of a dataset's elements, if they are numbers. float16 is read as float32.
std::optional<DType> dtype_in(hid_t stored);

/// The type in memory for reading a dataset of that stored type, or with none for writing one. The
/// caller owns it.
hid_t new_h5py_type(DType dtype, hid_t stored = -1);

/// From the labels of its dimensions and element_size_um.
Geometry read_geometry(hid_t dataset, std::size_t rank);
bool write_geometry(hid_t dataset, std::size_t rank, Geometry geometry);

/// Those at the top that hold a scan.
std::vector<std::string> ismrmrd_groups(hid_t file);

}  // namespace ndcl::hdf5
