// Complex arithmetic, for both ways to hold a number.
#pragma once
#include <ndcl/core/prelude.cl>

#define PRODUCT_PARTS(a_re, a_im, b_re, b_im) a_re *b_re - a_im *b_im, a_re *b_im + a_im *b_re

// As it lies in memory, in a float2 or a double2. The functions are named after the type of one
// part: multiply_float.
#define PAIR_ARITHMETIC(real, complex)                   \
  INLINE complex multiply_##real(complex a, complex b) { \
    return (complex)(PRODUCT_PARTS(a.x, a.y, b.x, b.y)); \
  }                                                      \
  INLINE complex conj_##real(complex z) {                \
    return (complex)(z.x, -z.y);                         \
  }

PAIR_ARITHMETIC(float, float2)
#ifdef cl_khr_fp64
PAIR_ARITHMETIC(double, double2)
#endif

// With its parts apart, so that each may be a vector. This needs the macros REAL, and PART, which
// is that or a vector of it.
#ifdef PART
typedef VECTOR_OF(REAL, 2) Pair;

typedef struct __attribute__((aligned(2 * sizeof(PART)))) {
  PART re, im;
} Complex;

INLINE Complex sum_of(Complex a, Complex b) {
  return (Complex){a.re + b.re, a.im + b.im};
}
INLINE Complex difference(Complex a, Complex b) {
  return (Complex){a.re - b.re, a.im - b.im};
}
INLINE Complex scaled(Complex a, PART by) {
  return (Complex){a.re * by, a.im * by};
}
INLINE Complex add_scaled(Complex sum, Complex a, REAL by) {
  return (Complex){a.re * by + sum.re, a.im * by + sum.im};
}
INLINE Complex times_minus_i(Complex a) {
  return (Complex){a.im, -a.re};
}
INLINE Complex product(Complex a, Complex b) {
  return (Complex){PRODUCT_PARTS(a.re, a.im, b.re, b.im)};
}
INLINE Complex turned(Complex a, REAL re, REAL im) {
  return product(a, (Complex){re, im});
}
INLINE Complex times_root(Complex a, Pair root) {
  return turned(a, root.x, root.y);
}
INLINE Complex add_product(Complex sum, Complex a, Complex b) {
  return (Complex){a.re * b.re + (-a.im * b.im + sum.re), a.re * b.im + (a.im * b.re + sum.im)};
}
INLINE Complex conjugate(Complex a) {
  return (Complex){a.re, -a.im};
}
// The inverse transform is the forward one with the parts swapped before and after.
INLINE Complex swapped(Complex a) {
  return (Complex){a.im, a.re};
}

typedef union {
  PART all;
  REAL each[sizeof(PART) / sizeof(REAL)];
} Lanes;
#endif
