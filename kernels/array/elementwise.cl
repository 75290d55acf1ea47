// The functions of each element that OpenCL lacks, or defines otherwise than NumPy does.
#pragma once
#include <ndcl/core/complex_functions.cl>

// A processor may trap on a divisor of 0, and on the least number divided by -1.
#define INTEGER_FUNCTIONS(type, bits, is_signed)                              \
  INLINE type modulo_##type(type a, type b) {                                 \
    const type rest = a % (b == 0 || (is_signed && b == (type)-1) ? 1 : b);   \
    return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;              \
  }                                                                           \
  INLINE type floor_divide_##type(type a, type b) {                           \
    if (b == 0 || (is_signed && b == (type)-1)) return b == 0 ? 0 : -(bits)a; \
    return a / b - (a % b != 0 && (a < 0) != (b < 0));                        \
  }                                                                           \
  INLINE type power_##type(type base, type exponent) {                        \
    if (exponent < 0 && base != 1 && base != (type)-1) return 0;              \
    bits result = 1, square = base;                                           \
    for (bits left = exponent; left > 0; left /= 2, square *= square)         \
      result *= left % 2 ? square : 1;                                        \
    return result;                                                            \
  }

INTEGER_FUNCTIONS(int, uint, true)
INTEGER_FUNCTIONS(uint, uint, false)
INTEGER_FUNCTIONS(long, ulong, true)
INTEGER_FUNCTIONS(ulong, ulong, false)

// The inverse functions of complex numbers are Kahan's (1987), which keep their branch cuts.
#define FLOATING_FUNCTIONS(real, complex)                                                        \
  /* Converting a number that does not fit is undefined, so such a one gives the least. */       \
  INLINE int int_of_##real(real x) {                                                             \
    return (int)(x > (real)-0x1p31f && x < (real)0x1p31f ? x : (real)-0x1p31f);                  \
  }                                                                                              \
  INLINE long long_of_##real(real x) {                                                           \
    return (long)(x > (real)-0x1p63f && x < (real)0x1p63f ? x : (real)-0x1p63f);                 \
  }                                                                                              \
  INLINE ulong ulong_of_##real(real x) {                                                         \
    const bool is_high = x >= (real)0x1p63f;                                                     \
    return long_of_##real(is_high ? x - (real)0x1p63f : x) ^ (ulong)is_high << 63;               \
  }                                                                                              \
  INLINE real modulo_##real(real a, real b) {                                                    \
    const real rest = real_fmod(a, b);                                                           \
    return rest == 0 ? copysign(rest, b) : (rest < 0) != (b < 0) ? rest + b : rest;              \
  }                                                                                              \
  INLINE real floor_divide_##real(real a, real b) {                                              \
    const real rest = real_fmod(a, b);                                                           \
    const real whole = real_rint((a - rest) / b) - (rest != 0 && (rest < 0) != (b < 0));         \
    return b == 0 ? a / b : whole == 0 ? copysign(whole, a / b) : whole;                         \
  }                                                                                              \
  INLINE real real_logaddexp_##real(real a, real b) {                                            \
    return (a > b ? a : b) + real_log1p(real_exp(a == b ? 0 : -fabs(a - b)));                    \
  }                                                                                              \
  INLINE complex sign_##real(complex z) {                                                        \
    const real size = abs_##real(z);                                                             \
    return size == 0 ? (complex)0 : z / size;                                                    \
  }                                                                                              \
  OUTLINED complex expm1_##real(complex z) {                                                     \
    if (!isfinite(z.y)) return exp_##real(z) - (complex)(1, 0);                                  \
    const real half_sine = real_sin(z.y / 2);                                                    \
    return (complex)(real_expm1(z.x) * real_cos(z.y) - 2 * half_sine * half_sine,                \
                     z.y == 0 ? z.y : real_exp(z.x) * real_sin(z.y));                            \
  }                                                                                              \
  OUTLINED complex log1p_##real(complex z) {                                                     \
    const complex far = log_##real((complex)(1 + z.x, z.y));                                     \
    return (complex)(abs_##real(z) < 0.5f ? real_log1p(z.x * (2 + z.x) + z.y * z.y) / 2 : far.x, \
                     far.y);                                                                     \
  }                                                                                              \
  OUTLINED complex asin_##real(complex z) {                                                      \
    if (isinf(z.x) || isinf(z.y))                                                                \
      return (complex)(real_atan2(z.x, fabs(z.y)), copysign((real)INFINITY, z.y));               \
    if (z.x == 0) return (complex)(z.x, real_asinh(z.y));                                        \
    const complex a = sqrt_##real((complex)(1 - z.x, -z.y));                                     \
    const complex b = sqrt_##real((complex)(1 + z.x, z.y));                                      \
    return (complex)(real_atan2(z.x, a.x * b.x - a.y * b.y), real_asinh(a.x * b.y - a.y * b.x)); \
  }                                                                                              \
  OUTLINED complex acos_##real(complex z) {                                                      \
    if (isinf(z.x) || isinf(z.y))                                                                \
      return (complex)(real_atan2(fabs(z.y), z.x), -copysign((real)INFINITY, z.y));              \
    if (z.x == 0) return (complex)(real_acos(z.x), -real_asinh(z.y));                            \
    const complex a = sqrt_##real((complex)(1 - z.x, -z.y));                                     \
    const complex b = sqrt_##real((complex)(1 + z.x, z.y));                                      \
    return (complex)(2 * real_atan2(a.x, b.x), real_asinh(b.x * a.y - b.y * a.x));               \
  }                                                                                              \
  INLINE complex acosh_##real(complex z) {                                                       \
    const complex turned = acos_##real(z);                                                       \
    return (complex)(fabs(turned.y), copysign(turned.x, z.y));                                   \
  }                                                                                              \
  INLINE complex asinh_##real(complex z) {                                                       \
    return asin_##real(z.yx).yx;                                                                 \
  }                                                                                              \
  OUTLINED complex atanh_##real(complex z) {                                                     \
    if (z.x == 0) return (complex)(z.x, real_atan(z.y));                                         \
    if (isinf(z.x) || isinf(z.y))                                                                \
      return (complex)(copysign((real)0, z.x),                                                   \
                       isnan(z.y) ? z.y : copysign(real_acos((real)0), z.y));                    \
    return (log1p_##real(z) - log1p_##real(-z)) / 2;                                             \
  }                                                                                              \
  INLINE complex atan_##real(complex z) {                                                        \
    return atanh_##real(z.yx).yx;                                                                \
  }

FLOATING_FUNCTIONS(float, float2)
#ifdef cl_khr_fp64
FLOATING_FUNCTIONS(double, double2)
#endif
