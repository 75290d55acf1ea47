// The standard deviation. Each plane is summarised once for all the rows that see it, and a window
// merges its planes. Both measure from a value among their own, so a large offset costs no digits.
#define FILTERS_ROWS
#include <ndcl/engines/stencil.cl>
#include <ndcl/engines/unit.cl>

#define COUNT_VARIES (OMITS_NAN || SHRINKS)
#define PLANE_TAPS (LINES * SIZE_X)

// A GPU keeps a small plane in registers between its two trips.
#if PLANE_TAPS <= 49 && HAS_MANY_REGISTERS
#define EACH_LINE UNROLL
#else
#define EACH_LINE ROLLED
#endif
#if SIZE_X <= 9
#define EACH_PLACE UNROLL
#else
#define EACH_PLACE ROLLED
#endif
#if DEPTH <= 9
#define EACH_PLANE UNROLL
#else
#define EACH_PLANE ROLLED
#endif

// The mean is the origin and the offset. The squares of the deviations from it are in the unit.
typedef struct {
  vector_t origin, offset, squares, unit, count;
} spread_t;

#define UNLESS(is_absent, value) (COUNT_VARIES ? ((is_absent) ? (vector_t)0 : (value)) : (value))

INLINE vector_t share_of(vector_t count, int otherwise) {
  return COUNT_VARIES ? 1 / GREATER(count, (vector_t)1) : (vector_t)((real)1 / otherwise);
}

INLINE spread_t summarise(const window_t* window, int plane) {
  spread_t spread = {read_place(window, plane, LINES / 2, SIZE_X / 2), 0, 0, 0, 0};
  vector_t sizes = 0, sum = 0, error = 0;
  EACH_LINE for (int line = 0; line < LINES; ++line) {
    EACH_PLACE for (int x = 0; x < SIZE_X; ++x) {
      const vector_t value = read_place(window, plane, line, x);
      if (COUNT_VARIES) spread.origin = is_left_out(spread.origin) ? value : spread.origin;
      const vector_t rise = UNLESS(is_left_out(value), value - spread.origin);
      add_term(&sum, &error, rise, PLANE_TAPS);
      sizes += fabs(rise);
      spread.count += UNLESS(is_left_out(value), (vector_t)1);
    }
  }
  spread.offset = total_of(sum, error, PLANE_TAPS) * share_of(spread.count, PLANE_TAPS);
  spread.unit = unit_of(over_channels(sizes));
  const vector_t per_unit = inverse_of(spread.unit);
  const vector_t mean = spread.offset * per_unit;

  sum = error = 0;
  EACH_LINE for (int line = 0; line < LINES; ++line) {
    EACH_PLACE for (int x = 0; x < SIZE_X; ++x) {
      const vector_t value = read_place(window, plane, line, x);
      const vector_t deviation =
          UNLESS(is_left_out(value), (value - spread.origin) * per_unit - mean);
      add_term(&sum, &error, deviation * deviation, PLANE_TAPS);
    }
  }
  spread.squares = total_of(sum, error, PLANE_TAPS);
  return spread;
}

INLINE vector_t merge(const spread_t planes[DEPTH]) {
#define COUNT(plane) (COUNT_VARIES ? (plane).count : (vector_t)PLANE_TAPS)
#define RISE(plane) UNLESS((plane).count == 0, (plane).origin - origin + (plane).offset)
  vector_t origin = planes[DEPTH / 2].origin;
  vector_t sizes = 0, sum = 0, count = 0;
  EACH_PLANE for (int i = 0; i < DEPTH; ++i) {
    if (COUNT_VARIES) origin = is_left_out(origin) ? planes[i].origin : origin;
    sum += RISE(planes[i]) * (COUNT(planes[i]) * ((real)1 / PLANE_TAPS));
    sizes += fabs(RISE(planes[i])) + planes[i].unit;
    count += COUNT(planes[i]);
  }
  const vector_t unit = unit_of(over_channels(sizes));
  const vector_t per_unit = inverse_of(unit);
  const vector_t mean = sum * per_unit * (share_of(count, DEPTH * PLANE_TAPS) * PLANE_TAPS);

  vector_t error = sum = 0;
  EACH_PLANE for (int i = 0; i < DEPTH; ++i) {
    const vector_t deviation = RISE(planes[i]) * per_unit - mean;
    const vector_t within = planes[i].squares * square_in(unit, planes[i].unit);
    add_term(&sum, &error, within + COUNT(planes[i]) * deviation * deviation, DEPTH);
  }
  if (!COUNT_VARIES) count = DEPTH * PLANE_TAPS;
  return unit * sqrt(over_channels(total_of(sum, error, DEPTH)) / (count > 1 ? count - 1 : count));
}

// On a GPU, planes and results move up through their arrays, which keeps those in registers.
INLINE void filter_rows(const window_t* window, vector_t results[ROWS]) {
  // NVIDIA's compiler gives wrong results if values that were never set move too.
  spread_t planes[IS_CPU ? DEPTH + ROWS - 1 : DEPTH] = {0};
  UNROLL for (int i = 0; i < ROWS; ++i) results[i] = 0;
  ROLLED for (int plane = 0; plane < DEPTH + ROWS - 1; ++plane) {
    const int row = plane + 1 - DEPTH;
    EACH_PLANE for (int i = 1; i < (IS_CPU ? 0 : DEPTH); ++i) planes[i - 1] = planes[i];
    planes[IS_CPU ? plane : DEPTH - 1] = summarise(window, plane);
    if (row < 0) continue;
    UNROLL for (int i = 1; i < (IS_CPU ? 0 : ROWS); ++i) results[i - 1] = results[i];
    results[IS_CPU ? row : ROWS - 1] = merge(planes + (IS_CPU ? row : 0));
  }
}
