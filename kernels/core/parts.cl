// For a kernel whose grid may be launched in parts. See Grid::at_once.
#pragma once

#include <ndcl/core/prelude.cl>

// In the whole grid. The first part, which is most often the only one, spares the division.
INLINE size_t group_number(void) {
  return get_global_offset(0) == 0 ? get_group_id(0) : get_global_id(0) / get_local_size(0);
}

// Where all parts are of one size.
INLINE size_t part_number(void) {
  return get_global_offset(0) == 0 ? 0 : get_global_offset(0) / get_global_size(0);
}
