// The Fourier kernels' way to memory. They count in pairs, which are complex values or two real
// ones, and move PAIRS of those in a pack. A kernel that IS_UNHOOKED has no generated hooks.
//
// With IS_TWICE there is a middle hook too, which replaces values of the type `middle_t`:
//
//     void middle_element(middle_t* values, ulong index HOOK_PARAMETERS)
//
// Its plural also takes what `read_middle` has read for that index, so a kernel can read early.
#pragma once
#include <ndcl/core/complex.cl>

#if IS_UNHOOKED
typedef Pair input_t, loaded_t, result_t, output_t;
#ifdef MODULATES
#include <ndcl/fft/modulation.cl>
#else
#define HOOK_PARAMETERS
#define HOOK_ARGUMENTS
#endif
#endif
#if !IS_TWICE
typedef Pair middle_t;
#endif

#define PARTS_OF(type) (sizeof(Pair) / sizeof(type))

typedef union {
  VECTOR_OF(REAL, PACK_LANES) all;
  Pair pair[PAIRS];
  loaded_t loaded[PAIRS * PARTS_OF(loaded_t)];
  middle_t middle[PAIRS * PARTS_OF(middle_t)];
  result_t results[PAIRS * PARTS_OF(result_t)];
} Pack;

enum { LOAD, MIDDLE, STORE };

#define MEMORY_PARAMETERS global const input_t *src, global output_t *dst HOOK_PARAMETERS
#define MEMORY src, dst HOOK_ARGUMENTS

INLINE void hook_pack(int hook, Pack* pack, ulong index, MEMORY_PARAMETERS) {
#ifdef MODULATES
  if (hook == MODULATES) {
    ROLLED for (int i = 0; i < PAIRS; ++i)
        modulate(pack->pair + i, hook == LOAD, index + i, MEMORY);
    return;
  }
#endif
#if IS_UNHOOKED
  if (hook == LOAD) pack->all = VLOAD(REAL, PACK_LANES, src + index);
  if (hook == STORE) VSTORE(REAL, PACK_LANES, pack->all, dst + index);
#else
  if (hook == LOAD) load_elements(pack->loaded, src, index * PARTS_OF(loaded_t) HOOK_ARGUMENTS);
#if IS_TWICE
  if (hook == MIDDLE) {
    middle_reads_t reads;
    read_middle(&reads, index * PARTS_OF(middle_t) HOOK_ARGUMENTS);
    middle_elements(pack->middle, index * PARTS_OF(middle_t), &reads HOOK_ARGUMENTS);
  }
#endif
  if (hook == STORE)
    store_elements(pack->results, dst, index * PARTS_OF(result_t), false HOOK_ARGUMENTS);
#endif
}

// The same for one of a pack's pairs.
INLINE void hook_pair(int hook, Pack* pack, int pair, ulong index, MEMORY_PARAMETERS) {
#ifdef MODULATES
  if (hook == MODULATES) {
    modulate(pack->pair + pair, hook == LOAD, index, MEMORY);
    return;
  }
#endif
#if IS_UNHOOKED
  if (hook == LOAD) pack->pair[pair] = src[index];
  if (hook == STORE) dst[index] = pack->pair[pair];
#elif PAIRS == 1
  hook_pack(hook, pack, index, MEMORY);
#else
#define FOR_EACH_PART(type) ROLLED for (int parts = PARTS_OF(type), i = 0; i < parts; ++i)
  if (hook == LOAD) {
    FOR_EACH_PART(loaded_t)
    load_element(pack->loaded + pair * parts + i, src, index * parts + i HOOK_ARGUMENTS);
  }
#if IS_TWICE
  if (hook == MIDDLE) {
    FOR_EACH_PART(middle_t)
    middle_element(pack->middle + pair * parts + i, index * parts + i HOOK_ARGUMENTS);
  }
#endif
  if (hook == STORE) {
    FOR_EACH_PART(result_t)
    store_element(pack->results + pair * parts + i, dst, index * parts + i HOOK_ARGUMENTS);
  }
#endif
}
