// The elementary functions of a float2 or a double2. Those that call real ones are long,
// and would be written out for each lane of a vector.
#pragma once
#include <ndcl/core/complex.cl>
#include <ndcl/core/real_functions.cl>

#if IS_CPU
// PoCL's hypot is a call for each value, and takes 12 times as long. Parts beyond `far` or its
// inverse are scaled by a power of two, so that their squares stay in range.
#define MAGNITUDE(real, complex, far, shift)                                          \
  INLINE real abs_##real(complex z) {                                                 \
    const real x = fabs(z.x), y = fabs(z.y);                                          \
    const real most = x > y ? x : y, least = x > y ? y : x;                           \
    const real scale = most > far ? 1 / shift : most < 1 / far ? shift : 1;           \
    const real back = most > far ? shift : most < 1 / far ? 1 / shift : 1;            \
    const real a = most * scale, b = least * scale;                                   \
    return (x == INFINITY) | (y == INFINITY) ? INFINITY : sqrt(a * a + b * b) * back; \
  }
#else
#define MAGNITUDE(real, complex, far, shift) \
  INLINE real abs_##real(complex z) {        \
    return hypot(z.x, z.y);                  \
  }
#endif

#define COMPLEX_FUNCTIONS(real, complex, ln2, ln10)                                              \
  /* Scaling first keeps the squares from overflowing. */                                        \
  INLINE complex divide_##real(complex a, complex b) {                                           \
    const real scale = fmax(fabs(b.x), fabs(b.y));                                               \
    if (scale == 0) return a / scale;                                                            \
    b /= scale;                                                                                  \
    return multiply_##real(a / scale, (complex)(b.x, -b.y)) / (b.x * b.x + b.y * b.y);           \
  }                                                                                              \
  INLINE real phase_##real(complex z) {                                                          \
    return real_atan2(z.y, z.x);                                                                 \
  }                                                                                              \
  /* The radii times the cosine and the sine. Zeros and infinities are kept as C's Annex G says. \
   */                                                                                            \
  OUTLINED complex on_ellipse_##real(complex radii, real angle) {                                \
    if (angle == 0) return (complex)(radii.x, radii.y < 0 ? -angle : angle);                     \
    if (isfinite(angle)) return radii * (complex)(real_cos(angle), real_sin(angle));             \
    return (complex)(radii.x == 0 || isinf(radii.x) ? radii.x : NAN,                             \
                     radii.y == 0 ? radii.y : NAN);                                              \
  }                                                                                              \
  INLINE complex polar_##real(real size, real angle) {                                           \
    return on_ellipse_##real((complex)(size, size), angle);                                      \
  }                                                                                              \
  OUTLINED complex exp_##real(complex z) {                                                       \
    return polar_##real(real_exp(z.x), z.y);                                                     \
  }                                                                                              \
  OUTLINED complex exp2_##real(complex z) {                                                      \
    return polar_##real(exp2(z.x), z.y * ln2);                                                   \
  }                                                                                              \
  OUTLINED complex exp10_##real(complex z) {                                                     \
    return polar_##real(exp10(z.x), z.y * ln10);                                                 \
  }                                                                                              \
  OUTLINED complex log_##real(complex z) {                                                       \
    return (complex)(real_log(abs_##real(z)), phase_##real(z));                                  \
  }                                                                                              \
  INLINE complex log2_##real(complex z) {                                                        \
    return log_##real(z) / ln2;                                                                  \
  }                                                                                              \
  INLINE complex log10_##real(complex z) {                                                       \
    return log_##real(z) / ln10;                                                                 \
  }                                                                                              \
  OUTLINED complex pow_##real(complex z, real exponent) {                                        \
    return polar_##real(real_pow(abs_##real(z), exponent), exponent * phase_##real(z));          \
  }                                                                                              \
  OUTLINED complex complex_pow_##real(complex z, complex exponent) {                             \
    if (exponent.y == 0) return pow_##real(z, exponent.x);                                       \
    if (z.x == 0 && z.y == 0 && exponent.x > 0) return 0;                                        \
    return exp_##real(multiply_##real(exponent, log_##real(z)));                                 \
  }                                                                                              \
  OUTLINED complex sqrt_##real(complex z) {                                                      \
    if (isinf(z.y)) return (complex)(INFINITY, z.y);                                             \
    const real larger = sqrt(abs_##real(z) / 2 + fabs(z.x) / 2);                                 \
    const real smaller = larger == 0 ? 0 : fabs(z.y) / larger / 2;                               \
    return (complex)(z.x < 0 ? smaller : larger, copysign(z.x < 0 ? larger : smaller, z.y));     \
  }                                                                                              \
  INLINE complex rsqrt_##real(complex z) {                                                       \
    return divide_##real((complex)(1, 0), sqrt_##real(z));                                       \
  }                                                                                              \
  OUTLINED complex sinh_##real(complex z) {                                                      \
    return on_ellipse_##real((complex)(real_sinh(z.x), real_cosh(z.x)), z.y);                    \
  }                                                                                              \
  OUTLINED complex cosh_##real(complex z) {                                                      \
    return on_ellipse_##real((complex)(real_cosh(z.x), real_sinh(z.x)), z.y);                    \
  }                                                                                              \
  /* The quotient of those two, with both divided by real_cosh(z.x), which may overflow. */      \
  OUTLINED complex tanh_##real(complex z) {                                                      \
    const complex turn = polar_##real(1, z.y);                                                   \
    const real slope = real_tanh(z.x);                                                           \
    if (z.y == 0 || (z.x == 0 && !isfinite(z.y))) return (complex)(slope, z.y * 0);              \
    if (isinf(z.x) && !isfinite(z.y)) return (complex)(slope, 0);                                \
    return divide_##real(turn * (complex)(slope, 1), turn * (complex)(1, slope));                \
  }                                                                                              \
  INLINE complex sin_##real(complex z) {                                                         \
    return sinh_##real(z.yx).yx;                                                                 \
  }                                                                                              \
  INLINE complex cos_##real(complex z) {                                                         \
    return cosh_##real((complex)(-z.y, z.x));                                                    \
  }                                                                                              \
  INLINE complex tan_##real(complex z) {                                                         \
    return tanh_##real(z.yx).yx;                                                                 \
  }

MAGNITUDE(float, float2, 0x1p45f, 0x1p90f)
COMPLEX_FUNCTIONS(float, float2, M_LN2_F, M_LN10_F)
#ifdef cl_khr_fp64
MAGNITUDE(double, double2, 0x1p350, 0x1p700)
COMPLEX_FUNCTIONS(double, double2, M_LN2, M_LN10)
#endif
