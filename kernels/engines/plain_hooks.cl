// In place of generated hooks, for a kernel that is also launched on plain arrays of VALUE. See
// process/pack.cl. Macros: LOAD_PACK and ELEMENTS.
#pragma once
#include <ndcl/core/prelude.cl>

#define HOOK_PARAMETERS
#define HOOK_ARGUMENTS
typedef VALUE input_t;
typedef VALUE output_t;

INLINE void load_element(VALUE* value, global const VALUE* src, ulong index) {
  *value = src[index];
}

INLINE void load_elements(VALUE* values, global const VALUE* src, ulong index) {
  UNROLL for (int i = 0; i < LOAD_PACK; ++i) values[i] = src[index + i];
}

INLINE void store_element(const VALUE* result, global VALUE* dst, ulong index) {
  dst[index] = *result;
}

INLINE void store_elements(const VALUE* results, global VALUE* dst, ulong index, bool streams) {
  UNROLL for (int i = 0; i < ELEMENTS; ++i) dst[index + i] = results[i];
}
