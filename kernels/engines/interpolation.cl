// The weights with which elements make up a value between them. Macros: REAL, and METHOD, in the
// order of ndcl::Interpolation.
#pragma once
#include <ndcl/core/prelude.cl>

#define IS_NEAREST (METHOD == 1)
#define IS_SPLINE (METHOD == 2)
#define IS_LANCZOS (METHOD == 3)
#define TAPS (IS_NEAREST ? 1 : IS_SPLINE ? 4 : IS_LANCZOS ? 6 : 2)

// A spline's weights are for its coefficients.
INLINE REAL weight_at(REAL distance) {
  const REAL d = fabs(distance);
  if (d >= TAPS / 2) return 0;
  if (IS_SPLINE) return (d < 1 ? 4 + d * d * (3 * d - 6) : (2 - d) * (2 - d) * (2 - d)) / 6;
  if (IS_LANCZOS)
    return d < (REAL)1e-8 ? 1 : sinpi(d) * sinpi(d / 3) / (d * d) * (REAL)0.30396355092701331;
  return 1 - d;
}

// `fill_weights` for the methods but Lanczos's, in a type that may be a vector.
#if IS_NEAREST
#define FILL_POLYNOMIALS(type, weights, place) weights[0] = 1
#elif IS_SPLINE
#define FILL_POLYNOMIALS(type, weights, place)                                    \
  const type t = place, u = 1 - t, sixth = (REAL)1 / 6;                           \
  weights[0] = u * u * u * sixth, weights[1] = (4 + t * t * (3 * t - 6)) * sixth; \
  weights[3] = t * t * t * sixth, weights[2] = (4 + u * u * (3 * u - 6)) * sixth
#else
#define FILL_POLYNOMIALS(type, weights, place) weights[1] = place, weights[0] = 1 - weights[1]
#endif

// For the TAPS elements round a place that lies a fraction beyond the last of their first half.
INLINE void fill_weights(REAL* weights, REAL fraction) {
#if IS_LANCZOS
  const REAL t = fraction, u = 1 - t;
  // All share the sinc's sine but for its sign, and their sum cancels that. The window's sines
  // follow from two, which are each exact where they are small.
  const REAL a = sinpi(t / 3), b = sinpi(u / 3);
  const REAL sines[] = {b, -(a + b), a, b, -(a + b), a};
  REAL sum = 0;
  UNROLL for (int i = 0; i < TAPS; ++i) sum += weights[i] =
      min(t, u) < (REAL)1e-15 ? i == 2 + (t > u) : sines[i] / ((t + (2 - i)) * (t + (2 - i)));
  UNROLL for (int i = 0; i < TAPS; ++i) weights[i] /= sum;
#else
  FILL_POLYNOMIALS(REAL, weights, fraction);
#endif
}
