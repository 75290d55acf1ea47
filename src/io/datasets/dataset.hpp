#pragma once

#include "io/formats.hpp"
#include "io/hdf5.hpp"

// One dataset of plain HDF5, in which element [i, j, k] of h5py is (i, j, k).

namespace ndcl {

/// Hold a Hdf5Scope.
VariableInfo describe_dataset(hid_t dataset, std::string name);

/// A refusal lists `all`.
StoredArray open_dataset(const std::filesystem::path& path, hid_t file, const std::string& name,
                         const std::vector<VariableInfo>& all);

}  // namespace ndcl
