// A value is CHANNELS numbers of the type REAL, and a vector is ELEMENTS values, or LANES numbers.
// See `vector_defines`.
#pragma once

#include <ndcl/core/prelude.cl>

typedef REAL real;
typedef VECTOR_OF(REAL, CHANNELS) value_t;
typedef VECTOR_OF(REAL, LANES) vector_t;
// What comparing two vectors gives.
typedef VECTOR_OF(MASK, LANES) mask_t;

#if LANES > 16
#define AS(type, vector) __builtin_astype(vector, VECTOR_OF(type, LANES))
#else
#define AS(type, vector) JOIN_EXPANDED(as_, VECTOR_OF(type, LANES))(vector)
#endif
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

// The same two, for a sum that keeps its error only if it has so many terms that this matters.
#define IS_LONG_SUM(terms) ((terms) > 32)

INLINE void add_term(vector_t* total, vector_t* error, vector_t term, int terms) {
  if (IS_LONG_SUM(terms)) add_exactly(total, error, term);
  if (!IS_LONG_SUM(terms)) *total += term;
}

INLINE vector_t total_of(vector_t total, vector_t error, int terms) {
  return IS_LONG_SUM(terms) ? exact_total(total, error) : total;
}
