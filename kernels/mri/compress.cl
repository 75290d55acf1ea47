// Projects an array of inner x coil x outer on principal coils. Macros: those of complex.cl, and
// KEPT, their number.
#include <ndcl/core/complex.cl>

// More sums than this would not stay in registers anyway.
#if KEPT <= 32
#define OVER_KEPT UNROLL
#else
#define OVER_KEPT ROLLED
#endif

kernel void compress(global const Pair* src, global Pair* dst, global const Pair* basis, long inner,
                     int coils, long count) {
  const long i = get_global_id(0);
  if (i >= count) return;
  src += i / inner * inner * coils + i % inner;
  dst += i / inner * inner * KEPT + i % inner;
  Complex sums[KEPT] = {0};
  for (int coil = 0; coil < coils; ++coil) {
    const Pair value = src[coil * inner];
    OVER_KEPT for (int k = 0; k < KEPT; ++k) {
      const Pair share = basis[k * coils + coil];
      sums[k] = add_product(sums[k], (Complex){value.x, value.y}, (Complex){share.x, -share.y});
    }
  }
  OVER_KEPT for (int k = 0; k < KEPT; ++k) dst[k * inner] = (Pair)(sums[k].re, sums[k].im);
}
