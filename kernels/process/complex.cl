// Complex arithmetic for pointwise functions, named after the type of one part: multiply_float.
#pragma once

#define COMPLEX_FUNCTIONS(real, complex)                                               \
  INLINE complex multiply_##real(complex a, complex b) {                               \
    return (complex)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);                    \
  }                                                                                    \
  /* Scaling first keeps the squares from overflowing. */                              \
  INLINE complex divide_##real(complex a, complex b) {                                 \
    const real scale = fmax(fabs(b.x), fabs(b.y));                                     \
    if (scale == 0) return a / scale;                                                  \
    b /= scale;                                                                        \
    return multiply_##real(a / scale, (complex)(b.x, -b.y)) / (b.x * b.x + b.y * b.y); \
  }                                                                                    \
  INLINE complex log_##real(complex z) {                                               \
    return (complex)(log(hypot(z.x, z.y)), atan2(z.y, z.x));                           \
  }                                                                                    \
  INLINE complex pow_##real(complex z, real exponent) {                                \
    const real angle = exponent * atan2(z.y, z.x);                                     \
    return pow(hypot(z.x, z.y), exponent) * (complex)(cos(angle), sin(angle));         \
  }

COMPLEX_FUNCTIONS(float, float2)
#ifdef cl_khr_fp64
COMPLEX_FUNCTIONS(double, double2)
#endif
