// What generated hooks are made of. They compute the terms that are folded into a kernel, for one
// index or for a pack of consecutive ones:
//
//     void load_element(loaded_t* values, global const input_t* src, ulong index HOOK_PARAMETERS)
//     void store_element(const result_t* results, global output_t* dst, ulong index
//     HOOK_PARAMETERS)
//
// and the same two in the plural, with the packs of several values or results one after another.
// A kernel's parameters end in HOOK_PARAMETERS, and it hands them on as HOOK_ARGUMENTS. `src` and
// `dst` are only the first of the arrays that the hooks read and write. Unless the kernel is shaped
// for a CPU, every pack starts at a multiple of its length.
#pragma once

#include <ndcl/core/prelude.cl>

// Whether `store_elements` may be told to write past the cache from there on.
#define can_stream(to) ((size_t)(to) % MINIMUM(ELEMENTS * sizeof(*(to)), 64) == 0)

// Copied in any other way, a pack is broken into its elements.
#define EACH_CHUNK(pack) \
  UNROLL for (int i = 0; i < sizeof((pack).chunk) / sizeof((pack).chunk[0]); ++i)

// So many elements, which move in vectors of `lanes` components. A CPU would return up to 16 bytes
// in whole words, and then take the elements out of those with shifts.
#define PACK_TYPE(name, type, length, component, lanes)                                     \
  typedef union {                                                                           \
    type element[length];                                                                   \
    VECTOR_OF(component, lanes) chunk[length * sizeof(type) / (lanes * sizeof(component))]; \
    char room[IS_CPU && length > 1 ? 32 : 1];                                               \
  } name;                                                                                   \
  INLINE name read_##name(global const type* from) {                                        \
    name pack;                                                                              \
    EACH_CHUNK(pack) {                                                                      \
      global const component* const first = (global const component*)from + i * lanes;      \
      pack.chunk[i] = IS_CPU ? VLOAD(component, lanes, first)                               \
                             : *(global const VECTOR_OF(component, lanes)*)first;           \
    }                                                                                       \
    return pack;                                                                            \
  }                                                                                         \
  INLINE void write_##name(const name* pack, global type* to, bool streams) {               \
    EACH_CHUNK(*pack) {                                                                     \
      global VECTOR_OF(component, lanes)* const whole =                                     \
          (global VECTOR_OF(component, lanes)*)to + i;                                      \
      if (streams) {                                                                        \
        STREAM_STORE(pack->chunk[i], whole);                                                \
      } else if (!IS_CPU) {                                                                 \
        *whole = pack->chunk[i];                                                            \
      } else {                                                                              \
        VSTORE(component, lanes, pack->chunk[i], (global component*)to + i * lanes);        \
      }                                                                                     \
    }                                                                                       \
  }

// An index within a view. It wraps, so a negative one is beyond every length. A divisor is followed
// by the factor and the shift that take its place in 32 bits.
#if OFFSET_BITS == 32
typedef uint offset_t;
typedef int signed_offset_t;
#define quotient_of(dividend, by) ((uint)((ulong)(dividend) * (by)[1] >> 32) >> (by)[2])
#else
typedef ulong offset_t;
typedef long signed_offset_t;
#define quotient_of(dividend, by) ((dividend) / (by)[0])
#endif

INLINE offset_t nearest_inside(offset_t i, offset_t length) {
  return i < length ? i : (signed_offset_t)i < 0 ? 0 : length - 1;
}

// Beyond a guard an index may be anything, and so may a run; but it must not be 0.
INLINE offset_t fewer(offset_t a, offset_t b) {
  return b - 1 < a ? b : a;
}

// For how many steps an index stays inside an axis, where it starts, or beyond it on one side. They
// may give too few, but never 0, nor fewer than a whole `pack` if it stays that long.
INLINE offset_t run_inside(offset_t i, offset_t length, signed_offset_t step, int pack) {
  return step == 1 ? length - i : step == -1 ? i + 1 : i + step * (pack - 1) < length ? pack : 1;
}

INLINE offset_t run_if_inside(offset_t i, offset_t length, signed_offset_t step, int pack) {
  return i < length ? run_inside(i, length, step, pack) : 1;
}

INLINE offset_t run_on_one_side(offset_t i, offset_t length, signed_offset_t step, int pack) {
  if (i < length) return run_inside(i, length, step, pack);
  const bool is_before = (signed_offset_t)i < 0;
  if (is_before != (step > 0)) return pack;
  const offset_t distance = is_before ? -i : i - length + 1;
  return step == 1 || step == -1 ? distance : distance > abs(step) * (pack - 1) ? pack : 1;
}

// Where a view has the element for an index, if anywhere.
typedef struct {
  offset_t offset;
  bool is_inside;
  // How many of a pack from here on lie in even steps, and are all inside or all not.
  offset_t run;
} access_t;

#define FETCH_ELEMENT(from, at, further) ((from) + (at).offset)[further]
#define FETCH_INDEX(from, at, further) ((at).offset + (further))
// This lets a GPU's compiler see what the indices of a pack have in common.
#define FETCH_ALIGNED_INDEX(from, at, further) ((at).offset | (further))
#define FETCH_INSIDE(from, at, further) 1

// Defines `name` and `name_pack`, which give `outside` for what is not inside. A pack that is not
// one run is fetched run by run on a CPU, and element by element on a GPU, which keeps it in
// registers so.
#define FETCHER(name, FETCH, type, pack_t, length, access, step, may_be_even, is_whole)           \
  INLINE type name(global const type* from, type outside, ulong index HOOK_PARAMETERS) {          \
    const access_t at = access(index HOOK_ARGUMENTS);                                             \
    if (!at.is_inside) return outside;                                                            \
    return FETCH(from, at, 0);                                                                    \
  }                                                                                               \
  OUTLINED pack_t name##_runs(global const type* from, type outside,                              \
                              ulong index HOOK_PARAMETERS) {                                      \
    pack_t pack;                                                                                  \
    if (!IS_CPU) {                                                                                \
      UNROLL for (int i = 0; i < length; ++i) pack.element[i] =                                   \
          name(from, outside, index + i HOOK_ARGUMENTS);                                          \
      return pack;                                                                                \
    }                                                                                             \
    ROLLED for (int i = 0, run; i < length; i += run) {                                           \
      const access_t at = access(index + i HOOK_ARGUMENTS);                                       \
      run = fewer(length - i, at.run);                                                            \
      ROLLED for (int k = 0; k < run; ++k) pack.element[i + k] =                                  \
          at.is_inside ? FETCH(from, at, k * step) : outside;                                     \
    }                                                                                             \
    return pack;                                                                                  \
  }                                                                                               \
  INLINE pack_t name##_pack(global const type* from, type outside, ulong index HOOK_PARAMETERS) { \
    const access_t at = access(index HOOK_ARGUMENTS);                                             \
    pack_t pack;                                                                                  \
    if (!may_be_even || at.run < length) {                                                        \
      const pack_t runs = name##_runs(from, outside, index HOOK_ARGUMENTS);                       \
      EACH_CHUNK(pack) pack.chunk[i] = runs.chunk[i];                                             \
    } else if (!at.is_inside) {                                                                   \
      UNROLL for (int i = 0; i < length; ++i) pack.element[i] = outside;                          \
    } else if (is_whole) {                                                                        \
      pack = read_##pack_t(from + at.offset);                                                     \
    } else {                                                                                      \
      UNROLL for (int i = 0; i < length; ++i) pack.element[i] = FETCH(from, at, i * step);        \
    }                                                                                             \
    return pack;                                                                                  \
  }
