// The gradient's magnitude along AXES axes. Taps come in pairs, before and after the centre on one
// axis, and each pair's weight is the inverse of the spacing.
#include <ndcl/engines/stencil.cl>
#include <ndcl/engines/unit.cl>

INLINE vector_t filter(const window_t* window) {
  const vector_t centre = read_at(window, window->centre);
  vector_t slopes[AXES + 1];
  vector_t sizes = 0;
  UNROLL for (int axis = 0; axis < AXES; ++axis) {
    const vector_t before = read_tap(window, 2 * axis);
    const vector_t after = read_tap(window, 2 * axis + 1);
    const vector_t rise =
        (is_left_out(after) ? centre : after) - (is_left_out(before) ? centre : before);
    const vector_t share = is_left_out(before) || is_left_out(after) ? (vector_t)1 : (vector_t)0.5f;
    slopes[axis] = rise * (share * window->weights[axis]);
    sizes += fabs(slopes[axis]);
  }
  const vector_t unit = unit_of(over_channels(sizes));
  // A NaN or an infinity at the centre is in the window, though no central difference reads it.
  vector_t squares = centre - centre;
  UNROLL for (int axis = 0; axis < AXES; ++axis) squares += square_in(unit, slopes[axis]);
  return unit * sqrt(over_channels(squares));
}
