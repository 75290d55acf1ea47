// The median of a window of any size, in no memory: each trip over the window halves the range of
// values that the median may have. Whatever is left out is given the highest value, and not
// counted.
#include <ndcl/engines/extremes.cl>
#include <ndcl/engines/stencil.cl>
#include <ndcl/ops/filter/sort_key.cl>

typedef VECTOR_OF(KEY, LANES) key_t;

INLINE key_t count_inside(const window_t* window) {
  union {
    key_t vector;
    KEY lane[LANES];
  } counts;
  ROLLED for (int i = 0; i < LANES; ++i) counts.lane[i] =
      count_along_x(window->axes, window->x + i);
  return counts.vector * window->count * count_along(window->axes + 1, window->row);
}

INLINE vector_t filter(const window_t* window) {
  key_t low = ~SIGN_BIT;
  key_t high = SIGN_BIT;
  key_t nans = 0, missing = 0;
  for (int tap = 0; tap < window->taps; ++tap) {
    const vector_t value = read_tap(window, tap);
    const key_t key = KEY_OF(value, LANES);
    low = LESSER(low, key);
    high = GREATER(high, key);
    nans += CONVERT(KEY, is_nan(value)) & 1;
    if (HAS_FOOTPRINT) missing += CONVERT(KEY, is_left_out(value)) & 1;
  }
  const key_t count = (HAS_FOOTPRINT ? (key_t)window->taps : count_inside(window)) - nans;
  // Lanes past the end of the row have no count, and must end all the same.
  const key_t rank =
      CONVERT(KEY, RANK_OF(CONVERT(int, GREATER(count, (key_t)0)), VECTOR_OF(int, LANES)));

  while (ANY(low < high)) {
    const key_t middle = (low & high) + ((low ^ high) >> 1);
    key_t at_most = 0;
    key_t below = low;
    key_t above = high;
    for (int tap = 0; tap < window->taps; ++tap) {
      const vector_t value = read_tap(window, tap);
      const key_t key = KEY_OF(value, LANES);
      at_most += (key <= middle) & 1;
      below = key <= middle ? GREATER(below, key) : below;
      above = key <= middle ? above : LESSER(above, key);
    }
    low = at_most > rank ? low : above;
    high = at_most > rank ? below : high;
  }
  return CONVERT(MASK, OMITS_NAN ? count == 0 : nans > missing) ? (vector_t)REAL_NAN
                                                                : VALUE_OF(low, LANES);
}
