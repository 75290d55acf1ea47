// An array as a row of real numbers, WIDTH at a time. Macros: REAL, WIDTH, IS_COMPLEX, GROUP.
#pragma once
#include <ndcl/core/prelude.cl>

typedef VECTOR_OF(REAL, WIDTH) lanes;

typedef union {
  lanes all;
  REAL each[WIDTH];
} Lanes;

OUTLINED lanes load_some(global const REAL* values, long at, long end) {
  Lanes some = {0};
  for (int lane = 0; lane < WIDTH; ++lane) {
    if (at + lane >= 0 && at + lane < end) some.each[lane] = values[at + lane];
  }
  return some.all;
}

OUTLINED void store_some(lanes value, global REAL* values, long at, long end) {
  const Lanes some = {value};
  for (int lane = 0; at + lane < end; ++lane) values[at + lane] = some.each[lane];
}

// Zero outside [0, end).
INLINE lanes load(global const REAL* values, long at, long end) {
  if (at >= 0 && at + WIDTH <= end) return VLOAD(REAL, WIDTH, values + at);
  return load_some(values, at, end);
}

INLINE void store(lanes value, global REAL* values, long at, long end) {
  if (at + WIDTH <= end) {
    VSTORE(REAL, WIDTH, value, values + at);
  } else {
    store_some(value, values, at, end);
  }
}

// Gives both parts of a complex number the sum of the two.
INLINE lanes pair_sums(lanes value) {
#if IS_COMPLEX
  lanes swapped;
  swapped.even = value.odd;
  swapped.odd = value.even;
  value += swapped;
#endif
  return value;
}

// A kernel may be given a smaller group than GROUP, which is a power of two as well.
#define ITEMS (GROUP == 1 ? 1 : (int)get_local_size(0))

// The groups of axis 0 share `count` reals, and axis 1 counts such rows. Defines `at` and `end`.
#define FOR_EACH_VECTOR(count)                                                         \
  const long share =                                                                   \
      ((count) + get_num_groups(0) * WIDTH - 1) / (get_num_groups(0) * WIDTH) * WIDTH; \
  const long row = get_group_id(1) * (count);                                          \
  const long end = row + min((long)(count), ((long)get_group_id(0) + 1) * share);      \
  for (long at = row + get_group_id(0) * share + get_local_id(0) * WIDTH; at < end;    \
       at += ITEMS * WIDTH)
