#pragma once

#include <string>

#include "ndcl/array/array.hpp"
#include "ndcl/io/array_reader.hpp"

#pragma GCC visibility push(default)
namespace ndcl {

/// Reads the header, and throws as `load` does. The values are read when they are needed: only the
/// part that is asked for, and by slab if they do not fit. That throws FileError if the file has
/// changed since.
Array open(const CLapp& app, const std::string& location, const LoadOptions& options = {});

/// Reads all of it now, and opens no device. Unlike those of an XData, the values stay in the order
/// that the file has.
Array on_host(const ArrayReader& reader);

/// Computes an array and saves it, slab by slab if it does not fit. It may replace a file that it
/// is made of. On any failure the old file stays as it was. `name` is as that of an XData.
void save(const std::string& location, Array array, const SaveOptions& options = {},
          const std::string& name = "");

}  // namespace ndcl
#pragma GCC visibility pop
