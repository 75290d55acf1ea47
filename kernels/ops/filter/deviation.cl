// The standard deviation, from two trips over the window. Both measure from a value inside it, so a
// large common offset costs no digits.
#include <ndcl/engines/stencil.cl>
#include <ndcl/engines/unit.cl>

INLINE vector_t filter(const window_t* window) {
  vector_t origin = read_at(window, window->centre);
  vector_t count = 0;
  vector_t sum = 0;
  vector_t sizes = 0;
  for (int tap = 0; tap < window->taps; ++tap) {
    const vector_t value = read_tap(window, tap);
    if (OMITS_NAN) origin = is_nan(origin) ? value : origin;
    const vector_t rise = is_left_out(value) ? (vector_t)0 : value - origin;
    sum += rise;
    sizes += fabs(rise);
    count += is_left_out(value) ? (vector_t)0 : (vector_t)1;
  }
  const vector_t unit = unit_of(over_channels(sizes));
  const vector_t per_unit = inverse_of(unit);
  const vector_t mean = sum * per_unit / count;

  vector_t squares = 0;
  vector_t error = 0;
  for (int tap = 0; tap < window->taps; ++tap) {
    const vector_t value = read_tap(window, tap);
    const vector_t deviation =
        is_left_out(value) ? (vector_t)0 : (value - origin) * per_unit - mean;
    add_exactly(&squares, &error, deviation * deviation);
  }
  return unit * sqrt(over_channels(exact_total(squares, error)) / (count > 1 ? count - 1 : count));
}
