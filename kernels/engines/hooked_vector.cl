// Moves vectors between memory and a kernel, through its hooks. A kernel whose values are not
// simply its elements defines TO_VALUE or TO_OUTPUT first.
#pragma once

#include <ndcl/core/vector.cl>
#include <ndcl/process/pack.cl>

#ifndef TO_VALUE
#define TO_VALUE(x, index) load_hook(x, index HOOK_ARGUMENTS)
#endif
#if !defined(TO_OUTPUT) && CHANNELS == 2 && GIVES_REAL
#define TO_OUTPUT(value, index) store_hook((value).x, index HOOK_ARGUMENTS)
#elif !defined(TO_OUTPUT)
#define TO_OUTPUT(value, index) store_hook(value, index HOOK_ARGUMENTS)
#endif

INLINE value_t to_value(input_t x, ulong index HOOK_PARAMETERS) {
  return TO_VALUE(x, index);
}

INLINE output_t to_output(value_t value, ulong index HOOK_PARAMETERS) {
  return TO_OUTPUT(value, index);
}

INLINE vector_t load_vector(global const input_t* src, ulong index HOOK_PARAMETERS) {
  input_pack pack;
  read_pack(&pack, src + index);
  lanes_t lanes;
  UNROLL for (int i = 0; i < ELEMENTS; ++i) {
    lanes.value[i] = to_value(pack.element[i], index + i HOOK_ARGUMENTS);
  }
  return lanes.vector;
}

INLINE void store_vector(vector_t vector, global output_t* dst, ulong index,
                         bool streams HOOK_PARAMETERS) {
  const lanes_t lanes = {vector};
  output_pack pack;
  UNROLL for (int i = 0; i < ELEMENTS; ++i) {
    pack.element[i] = to_output(lanes.value[i], index + i HOOK_ARGUMENTS);
  }
  write_pack(&pack, dst + index, streams);
}

// These two are for rows that may end within the vector, after `count` elements.
INLINE vector_t load_part(global const input_t* src, ulong index, long count HOOK_PARAMETERS) {
  if (ELEMENTS == 1 || count >= ELEMENTS) return load_vector(src, index HOOK_ARGUMENTS);
  lanes_t lanes = {0};
  ROLLED for (int i = 0; i < count; ++i) lanes.value[i] =
      to_value(src[index + i], index + i HOOK_ARGUMENTS);
  return lanes.vector;
}

INLINE void store_part(vector_t vector, global output_t* dst, ulong index,
                       long count HOOK_PARAMETERS) {
  if (ELEMENTS == 1 || count >= ELEMENTS) {
    store_vector(vector, dst, index, false HOOK_ARGUMENTS);
    return;
  }
  const lanes_t lanes = {vector};
  ROLLED for (int i = 0; i < count; ++i) dst[index + i] =
      to_output(lanes.value[i], index + i HOOK_ARGUMENTS);
}
