#pragma once

#include "io/formats.hpp"
#include "io/location.hpp"

// Saving one array in whichever format a location asks for. `own_name` names a MAT variable unless
// the location does.

namespace ndcl {

void save_as(const Location& location, const NDArray& given, const Geometry& geometry,
             std::string_view own_name, const SaveOptions& options);

/// Throws FileError now, before any work, if saving would refuse to lose what the file holds.
void check_keepable(const Location& location, std::string_view own_name,
                    const SaveOptions& options);

/// Whether `begin_saving` can make such a file. Throws as `check_writable` does.
bool is_written_in_parts(const Location& location, const SaveOptions& options);

/// Saves a part at a time if the format is compressed in that way, and says whether it is.
bool pack_in_parts(const Location& location, const StoredArray& values, const SaveOptions& options);

/// For an array that is not empty.
Blank begin_saving(const Location& location, const ArraySpec& spec, const Geometry& geometry,
                   std::string_view own_name, const SaveOptions& options);

}  // namespace ndcl
