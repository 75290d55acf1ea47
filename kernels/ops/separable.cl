// What the kernels of a separable filter share. A value is CHANNELS reals: one number, real or
// complex, and after it a count of samples if NaNs are omitted. A vector is ELEMENTS values.
#pragma once

#include <ndcl/ops/border.cl>

#if COUNTS && !ADDS_COUNT
#define input_t VECTOR_OF(REAL, CHANNELS)
#endif
#if COUNTS && !DIVIDES_BY_COUNT
#define output_t VECTOR_OF(REAL, CHANNELS)
#endif
#include <ndcl/process/pack.cl>

typedef REAL real;
typedef VECTOR_OF(REAL, CHANNELS) value_t;
typedef VECTOR_OF(REAL, LANES) vector_t;

typedef union {
  vector_t vector;
  value_t value[ELEMENTS];
} lanes_t;

enum { X, Y, Z, T };

// The array as four axes, fastest first, and a batch. See SeparablePass.
typedef struct {
  long length[4];
  long batch;
  int tile[4];
  int border[4];
} pass_t;

#if !COUNTS && CHANNELS == 1
#define VALUE_OF_REAL(x) (x)
#elif !COUNTS
#define VALUE_OF_REAL(x) (value_t)(x, 0)
#elif CHANNELS == 2
#define WITH_COUNT(x) (isnan(x) ? (value_t)0 : (value_t)(x, 1))
#define OVER_COUNT(value) ((value).x / (value).y)
#define VALUE_OF_REAL(x) WITH_COUNT(x)
#else
#define WITH_COUNT(z) (isnan((z).x) || isnan((z).y) ? (value_t)0 : (value_t)(z, 1, 1))
#define OVER_COUNT(value) ((value).xy / (value).zw)
#define VALUE_OF_REAL(x) (isnan(x) ? (value_t)0 : (value_t)(x, 0, 1, 1))
#endif

INLINE value_t to_value(input_t x, ulong index HOOK_PARAMETERS) {
#if ADDS_COUNT
  const loaded_t loaded = load_hook(x, index HOOK_ARGUMENTS);
  return WITH_COUNT(loaded);
#elif COUNTS
  return x;
#else
  return load_hook(x, index HOOK_ARGUMENTS);
#endif
}

INLINE output_t to_output(value_t value, ulong index HOOK_PARAMETERS) {
#if DIVIDES_BY_COUNT
  return store_hook(OVER_COUNT(value), index HOOK_ARGUMENTS);
#elif COUNTS
  return value;
#else
  return store_hook(value, index HOOK_ARGUMENTS);
#endif
}

INLINE vector_t repeat(value_t value) {
  lanes_t lanes;
  UNROLL for (int i = 0; i < ELEMENTS; ++i) lanes.value[i] = value;
  return lanes.vector;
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

// For rows that end within the vector.
INLINE void store_part(vector_t vector, global output_t* dst, ulong index,
                       int count HOOK_PARAMETERS) {
  const lanes_t lanes = {vector};
  ROLLED for (int i = 0; i < count; ++i) dst[index + i] =
      to_output(lanes.value[i], index + i HOOK_ARGUMENTS);
}
