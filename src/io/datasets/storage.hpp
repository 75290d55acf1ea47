#pragma once

#include <vector>

#include "io/hdf5.hpp"
#include "ndcl/io/location.hpp"

// What a dataset's values depend on. Each function throws UsageError if that is missing.

namespace ndcl::hdf5 {

/// Supplies h5py's LZF, which HDF5 lacks.
void require_filters(hid_t dataset);

/// The datasets that a virtual one is made of. HDF5 reads zeros for one that it cannot find.
std::vector<Location> require_sources(hid_t dataset);

}  // namespace ndcl::hdf5
