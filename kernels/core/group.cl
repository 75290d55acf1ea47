// Combines a value of each work item in a group. Macros: GROUP, the most items that one has.
#pragma once

#include <ndcl/core/prelude.cl>

// A kernel may be given a smaller group than GROUP, which is a power of two as well.
#define ITEMS (GROUP == 1 ? 1 : (int)get_local_size(0))

// Defines `type name(type own, local type* shared)`, which gives each item the `join` of them all,
// in a fixed order. `shared` has GROUP places.
#if GROUP == 1
#define GROUP_REDUCTION(name, type, join)          \
  INLINE type name(type own, local type* shared) { \
    return own;                                    \
  }
#else
#define GROUP_REDUCTION(name, type, join)                                        \
  INLINE type name(type own, local type* shared) {                               \
    const int item = get_local_id(0);                                            \
    barrier(CLK_LOCAL_MEM_FENCE);                                                \
    shared[item] = own;                                                          \
    for (int reach = ITEMS / 2; reach > 0; reach /= 2) {                         \
      barrier(CLK_LOCAL_MEM_FENCE);                                              \
      if (item < reach) shared[item] = join(shared[item], shared[item + reach]); \
    }                                                                            \
    barrier(CLK_LOCAL_MEM_FENCE);                                                \
    return shared[0];                                                            \
  }
#endif
