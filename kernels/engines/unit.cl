// Squares of floats vanish below 1e-19 and overflow above 1e19. They are therefore taken in a unit
// near the values' size, which is a power of two and so changes no rounding.
#pragma once

#include <ndcl/engines/extremes.cl>

#if REAL_BITS == 32
#define EXPONENT_ONE 0x00800000
#define EXPONENT_BITS 0x7f800000
#else
#define EXPONENT_ONE 0x0010000000000000L
#define EXPONENT_BITS 0x7ff0000000000000L
#endif

// Each unit has an inverse that is a normal number too. Infinity and NaN get the largest.
INLINE vector_t unit_of(vector_t value) {
  const mask_t exponent = AS(MASK, value) & EXPONENT_BITS;
  return AS(REAL, LESSER(GREATER(exponent, (mask_t)EXPONENT_ONE),
                         (mask_t)(EXPONENT_BITS - 2 * EXPONENT_ONE)));
}

INLINE vector_t inverse_of(vector_t unit) {
  return AS(REAL, (mask_t)(EXPONENT_BITS - EXPONENT_ONE) - AS(MASK, unit));
}

INLINE vector_t square_in(vector_t unit, vector_t value) {
  value *= inverse_of(unit);
  return value * value;
}

// Raises a unit as far as a value needs, and returns the factor for squares in the old one.
INLINE vector_t widen(vector_t* unit, vector_t value) {
  const vector_t old = *unit;
  *unit = GREATER(old, unit_of(value));
  return square_in(*unit, old);
}
