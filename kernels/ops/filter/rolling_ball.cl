// The least sum of a value and its place's weight, which is how far the ball lies below its top.
#include <ndcl/engines/extremes.cl>
#include <ndcl/engines/stencil.cl>

// So many comparisons are under way at once.
#define CHAINS 4
#define LOWER(least, tap) least = extreme(least, read_tap(window, tap) + window->weights[tap])

INLINE vector_t filter(const window_t* window) {
  vector_t least[CHAINS];
  UNROLL for (int k = 0; k < CHAINS; ++k) least[k] = INFINITY;
  int tap = 0;
  for (; tap + CHAINS <= window->taps; tap += CHAINS) {
    UNROLL for (int k = 0; k < CHAINS; ++k) LOWER(least[k], tap + k);
  }
  for (; tap < window->taps; ++tap) LOWER(least[0], tap);
  UNROLL for (int k = 1; k < CHAINS; ++k) least[0] = extreme(least[0], least[k]);
  return least[0];
}
