// The sum of second differences along AXES axes. Taps come in pairs, before and after the centre on
// one axis, and each pair's weight is the inverse square of the spacing.
#include <ndcl/engines/stencil.cl>

INLINE vector_t filter(const window_t* window) {
  const vector_t centre = read_at(window, window->centre);
  vector_t sum = 0;
  UNROLL for (int tap = 0; tap < 2 * AXES; ++tap) {
    const vector_t value = read_tap(window, tap);
    sum += ((is_left_out(value) ? centre : value) - centre) * window->weights[tap / 2];
  }
  return sum;
}
