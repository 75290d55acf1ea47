#pragma once

#include "data/header_fields.hpp"
#include "io/mrc/header.hpp"

// The extended header, which holds a crystal's symmetry or a record for each section.

namespace ndcl {

void read_extended(MrcFields& fields, const MrcHeader& header, std::string bytes,
                   std::endian order);

/// What is true of a file with that header and its sections along that axis. It notes that in the
/// header.
std::string write_extended(MrcHeader& header, const MrcFields& fields, Axis sections);

}  // namespace ndcl
