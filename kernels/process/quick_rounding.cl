// Quotients and roots of floats, correctly rounded. NVIDIA's own have a branch for extreme values,
// which keeps an item from working on several at once. With `is_quick` these have none, and clear
// `is_sure` for such values, so that one branch can take all of them again.
#pragma once

#include <ndcl/core/prelude.cl>

typedef struct {
  bool is_quick;
  bool* is_sure;
} attempt_t;

#ifdef __NV_CL_C_VERSION
#define ATTEMPTS 2

// Above it, the remainders below do not underflow.
#define LEAST_SURE 0x1p-100f

// Both take one step of Markstein's (1990). A value that is too large ends in NaN or in 0.
INLINE float rounded_quotient(float a, float b, attempt_t attempt) {
  if (!attempt.is_quick) return a / b;
  float inverse;
  __asm__("rcp.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(b));
  inverse = fma(inverse, fma(-b, inverse, 1), inverse);
  const float rough = a * inverse;
  // The step would lose the sign of a zero.
  const float result = a != 0 ? fma(fma(-b, rough, a), inverse, rough) : rough;
  const float least = a != 0 ? LEAST_SURE : 0;
  *attempt.is_sure &= (fabs(a) >= least) & (fabs(result) >= least);
  return result;
}

INLINE float rounded_root(float a, attempt_t attempt) {
  if (!attempt.is_quick) return sqrt(a);
  float inverse;
  __asm__("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(fmax(a, LEAST_SURE)));
  const float rough = a * inverse;
  *attempt.is_sure &= (a == 0) | ((a >= LEAST_SURE) & (a < INFINITY));
  return fma(fma(-rough, rough, a), 0.5f * inverse, rough);
}
#else
#define ATTEMPTS 1
#define rounded_quotient(a, b, attempt) ((float)(a) / (float)(b))
#define rounded_root(a, attempt) sqrt((float)(a))
#endif
