// The gradient's magnitude. Taps come in pairs, before and after the centre on one axis, and each
// pair's weight is the inverse of the spacing.
#include <ndcl/engines/stencil.cl>
#include <ndcl/engines/unit.cl>

INLINE vector_t filter(const window_t* window) {
  const vector_t centre = read_at(window, window->centre);
  // A NaN or an infinity at the centre is in the window, though no central difference reads it.
  vector_t squares = centre - centre;
  vector_t unit = unit_of(0);
  for (int tap = 0; tap < window->taps; tap += 2) {
    const vector_t before = read_tap(window, tap);
    const vector_t after = read_tap(window, tap + 1);
    const vector_t rise =
        (is_left_out(after) ? centre : after) - (is_left_out(before) ? centre : before);
    const vector_t share = is_left_out(before) || is_left_out(after) ? (vector_t)1 : (vector_t)0.5f;
    const vector_t slope = rise * share * window->weights[tap / 2];
    squares *= widen(&unit, over_channels(fabs(slope)));
    squares += square_in(unit, slope);
  }
  return unit * sqrt(over_channels(squares));
}
