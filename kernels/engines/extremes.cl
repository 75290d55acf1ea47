// The lesser and the greater of two vectors.
#pragma once

#include <ndcl/engines/hooked_vector.cl>

// These two are the fastest, and may give either argument if one is NaN.
#ifdef __x86_64__
#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))
#else
#define LESSER(a, b) min(a, b)
#define GREATER(a, b) max(a, b)
#endif

#ifdef IS_MAXIMUM
// One of them, as IS_MAXIMUM says. A NaN wins, or with OMITS_NAN it loses.
INLINE vector_t extreme(vector_t a, vector_t b) {
#if HAS_PTX_NAN_EXTREMES
  lanes_t first = {a};
  const lanes_t second = {b};
  UNROLL for (int i = 0; i < LANES; ++i) {
    if (IS_MAXIMUM) __asm__("max.NaN.f32 %0, %0, %1;" : "+f"(first.lane[i]) : "f"(second.lane[i]));
    if (!IS_MAXIMUM) __asm__("min.NaN.f32 %0, %0, %1;" : "+f"(first.lane[i]) : "f"(second.lane[i]));
  }
  return first.vector;
#else
  // This is b if either is NaN.
  const vector_t chosen = IS_MAXIMUM ? (a > b ? a : b) : (a < b ? a : b);
  return (OMITS_NAN ? b != b : a != a) ? a : chosen;
#endif
}
#endif
