// Division by a number whose inverse is known.
#pragma once

#include <ndcl/core/vector.cl>

#if AVERAGES
typedef struct {
  real value;
  real inverse;
} divisor_t;

INLINE divisor_t divisor_of(real value) {
  real inverse = QUICK_DIVIDE(1.0f, (float)value);
  if (sizeof(real) > sizeof(float)) inverse = fma(fma(-value, inverse, (real)1), inverse, inverse);
  return (divisor_t){value, inverse};
}

INLINE divisor_t times(divisor_t a, divisor_t b) {
  return (divisor_t){a.value * b.value, a.inverse * b.inverse};
}

// Exact where the quotient can be, at a third of the cost of a division. An infinite sum makes the
// remainder NaN, which fmin drops.
INLINE value_t divide(value_t sum, divisor_t by) {
  const value_t rough = sum * by.inverse;
  const value_t remainder = fmin(fma(-rough, (value_t)by.value, sum), (value_t)REAL_MAX);
  return fma(remainder, (value_t)by.inverse, rough);
}
#endif
