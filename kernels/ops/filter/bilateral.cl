// A mean weighted by nearness in space and in value. Each tap's weight is the exponent of its
// spatial Gaussian, and the one after the last turns a difference of values into that of the other.
#include <ndcl/engines/stencil.cl>

INLINE vector_t filter(const window_t* window) {
  const vector_t centre = read_at(window, window->centre);
  vector_t shift = 0;
  vector_t shift_error = 0;
  vector_t total = 0;
  vector_t total_error = 0;
  for (int tap = 0; tap < window->taps; ++tap) {
    const vector_t value = read_tap(window, tap);
    const vector_t difference = is_left_out(value) ? (vector_t)0 : value - centre;
    const vector_t distance = difference * window->weights[window->taps];
    const vector_t weight = exp(window->weights[tap] - over_channels(distance * distance));
    add_exactly(&shift, &shift_error, weight * difference);
    add_exactly(&total, &total_error, is_left_out(value) ? (vector_t)0 : weight);
  }
  return centre + exact_total(shift, shift_error) / exact_total(total, total_error);
}
