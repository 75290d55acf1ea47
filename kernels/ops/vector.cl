// A value is CHANNELS numbers of the type REAL, and a vector is ELEMENTS values. A kernel whose
// values are not simply its elements defines TO_VALUE or TO_OUTPUT first.
#pragma once

#include <ndcl/process/pack.cl>

typedef REAL real;
typedef VECTOR_OF(REAL, CHANNELS) value_t;
typedef VECTOR_OF(REAL, LANES) vector_t;
// What comparing two vectors gives.
typedef VECTOR_OF(MASK, LANES) mask_t;

#define AS(type, vector) JOIN_EXPANDED(as_, VECTOR_OF(type, LANES))(vector)
#define CONVERT(type, vector) JOIN_EXPANDED(convert_, VECTOR_OF(type, LANES))(vector)
// A true comparison is -1 in a vector, but 1 in a scalar.
#if LANES == 1
#define ANY(mask) (mask)
#else
#define ANY(mask) any(mask)
#endif

typedef union {
  vector_t vector;
  real lane[LANES];
  value_t value[ELEMENTS];
} lanes_t;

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

INLINE vector_t repeat(value_t value) {
  lanes_t lanes;
  UNROLL for (int i = 0; i < ELEMENTS; ++i) lanes.value[i] = value;
  return lanes.vector;
}

// Swaps the real and imaginary parts of complex values, and leaves real values as they are.
INLINE vector_t partner(vector_t vector) {
  const lanes_t from = {vector};
  lanes_t to;
  UNROLL for (int i = 0; i < LANES; ++i) to.lane[i] = from.lane[i ^ (CHANNELS - 1)];
  return to.vector;
}

// The sum of each value's channels, in all of them.
INLINE vector_t over_channels(vector_t vector) {
  return CHANNELS == 1 ? vector : vector + partner(vector);
}

INLINE mask_t is_nan(vector_t vector) {
  return vector != vector || partner(vector) != partner(vector);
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

// Adds to a total and keeps the rounding error, so that accuracy does not fall with the count.
INLINE void add_exactly(vector_t* total, vector_t* error, vector_t term) {
  const vector_t rounded = *total + term;
  const vector_t taken = rounded - *total;
  *error += (*total - (rounded - taken)) + (term - taken);
  *total = rounded;
}

// Beside an infinite total, the error is NaN.
INLINE vector_t exact_total(vector_t total, vector_t error) {
  return total + (error != error ? (vector_t)0 : error);
}
