// The least or the greatest value among the places of a footprint, as IS_MAXIMUM says.
#include <ndcl/engines/extremes.cl>
#include <ndcl/engines/stencil.cl>

INLINE vector_t filter(const window_t* window) {
  vector_t result = read_tap(window, 0);
  for (int tap = 1; tap < window->taps; ++tap) result = extreme(result, read_tap(window, tap));
  return result;
}
