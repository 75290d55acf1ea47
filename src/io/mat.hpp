#pragma once

#include "io/location.hpp"
#include "ndcl/io/files.hpp"

namespace ndcl {

FileInfo inspect_mat(const std::filesystem::path& path);
XData load_mat(const Location& location);

/// With `keep_others`, an existing file's other variables stay as they are.
void save_mat(const Location& location, const NDArray& array, bool keep_others,
              const SaveOptions& options);

}  // namespace ndcl
