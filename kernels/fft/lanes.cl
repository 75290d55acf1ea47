// Between complex numbers as they lie in memory, and vectors of LANES real and imaginary parts.
// HALF_LANES is half of that.
#pragma once
#include <ndcl/core/complex.cl>

INLINE Complex unzipped(PART low, PART high) {
  return (Complex){(PART)(low.even, high.even), (PART)(low.odd, high.odd)};
}

INLINE PART zipped(VECTOR_OF(REAL, HALF_LANES) re, VECTOR_OF(REAL, HALF_LANES) im) {
  PART both;
  both.even = re;
  both.odd = im;
  return both;
}

// Each round turns the bits of an element's number by one.
INLINE void transpose(PART* rows) {
  UNROLL for (int round = 1; round < LANES; round *= 2) {
    Complex next[HALF_LANES];
    UNROLL for (int i = 0; i < HALF_LANES; ++i) next[i] = unzipped(rows[2 * i], rows[2 * i + 1]);
    UNROLL for (int i = 0; i < HALF_LANES; ++i) {
      rows[i] = next[i].re;
      rows[i + HALF_LANES] = next[i].im;
    }
  }
}
