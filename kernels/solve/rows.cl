// An array as a row of real numbers, LANES at a time. Macros: those of vector.cl, and GROUP.
#pragma once
#include <ndcl/core/group.cl>
#include <ndcl/core/vector.cl>

OUTLINED vector_t load_some(global const REAL* values, long at, long end) {
  lanes_t some = {0};
  for (int lane = 0; lane < LANES; ++lane) {
    if (at + lane >= 0 && at + lane < end) some.lane[lane] = values[at + lane];
  }
  return some.vector;
}

OUTLINED void store_some(vector_t value, global REAL* values, long at, long end) {
  const lanes_t some = {value};
  for (int lane = 0; at + lane < end; ++lane) values[at + lane] = some.lane[lane];
}

// Zero outside [0, end).
INLINE vector_t load(global const REAL* values, long at, long end) {
  if (at >= 0 && at + LANES <= end) return VLOAD(REAL, LANES, values + at);
  return load_some(values, at, end);
}

INLINE void store(vector_t value, global REAL* values, long at, long end) {
  if (at + LANES <= end) {
    VSTORE(REAL, LANES, value, values + at);
  } else {
    store_some(value, values, at, end);
  }
}

// The groups of axis 0 share `count` reals, and axis 1 counts such rows. Defines `at` and `end`.
#define FOR_EACH_VECTOR(count)                                                         \
  const long share =                                                                   \
      ((count) + get_num_groups(0) * LANES - 1) / (get_num_groups(0) * LANES) * LANES; \
  const long row = get_group_id(1) * (count);                                          \
  const long end = row + min((long)(count), ((long)get_group_id(0) + 1) * share);      \
  for (long at = row + get_group_id(0) * share + get_local_id(0) * LANES; at < end;    \
       at += ITEMS * LANES)
