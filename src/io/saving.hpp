#pragma once

#include "io/formats.hpp"
#include "io/location.hpp"
#include "ndcl/io/array_writer.hpp"

// Saving one array in whichever format a location asks for. `own_name` names a MAT variable unless
// the location does.

namespace ndcl {

void save_as(const Location& location, const NDArray& given, const Geometry& geometry,
             std::string_view own_name, const SaveOptions& options);

/// As the writer does, for values in any order.
void save_values(const ArrayWriter& writer, const NDArray& given, const MemoryOrder& memory,
                 const Geometry& geometry, const std::string& own_name);

/// Throws FileError now, before any work, if saving would refuse to lose what the file holds.
void check_keepable(const Location& location, std::string_view own_name,
                    const SaveOptions& options);

/// Whether `begin_saving` can make such a file. Throws as `check_writable` does.
bool is_written_in_parts(const Location& location, const SaveOptions& options);

/// Saves a part at a time if the format is compressed in that way, and says whether it is.
bool pack_in_parts(const Location& location, const StoredArray& values, const SaveOptions& options,
                   const MemoryOrder& memory);

/// For an array that is not empty. The blank takes its values in that order.
Blank begin_saving(const Location& location, const ArrayInfo& info, std::string_view own_name,
                   const SaveOptions& options, const MemoryOrder& memory);

}  // namespace ndcl
