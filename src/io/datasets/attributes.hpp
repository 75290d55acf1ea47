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

/// Empty unless it has an attribute of that name with a few numbers.
std::vector<double> numbers_in(hid_t dataset, const char* name);

/// From the labels of its dimensions or ilastik's axistags, and element_size_um.
Geometry read_geometry(hid_t dataset, std::size_t rank);
/// Adds its other attributes to that, but for those that are `used`.
void carry_attributes(hid_t dataset, Geometry& geometry, std::vector<std::string> used);
/// With the attributes that it carries.
bool write_geometry(hid_t dataset, std::size_t rank, const Geometry& geometry);

/// Those at the top that hold a scan.
std::vector<std::string> ismrmrd_groups(hid_t file);

}  // namespace ndcl::hdf5
