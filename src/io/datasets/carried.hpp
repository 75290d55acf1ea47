#pragma once

#include "data/header_fields.hpp"
#include "io/hdf5.hpp"

// The attributes that travel with an array. They are kept in a small HDF5 file in memory, so that
// those of any type arrive as they were.

namespace ndcl::hdf5 {

/// All but those that are `used`, and those that refer to other objects. Throws UsageError if they
/// are damaged or too large.
Hdf5Fields read_attributes(hid_t dataset, const std::vector<std::string>& used);

/// Lets the object that is made with these properties have them, however large they are.
void make_room_for(const Hdf5Fields& fields, hid_t creation);

/// Those that the dataset does not have yet.
bool write_attributes(hid_t dataset, const Hdf5Fields& fields);

/// Whether it has one that refers to another object, as dimension scales do.
bool has_references(hid_t dataset);

}  // namespace ndcl::hdf5
