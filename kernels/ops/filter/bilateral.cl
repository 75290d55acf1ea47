// A mean weighted by nearness in space and in value. Each place's weight is the binary logarithm of
// its spatial Gaussian, and the one after the last turns a difference of values into the root of
// the other's.
#define FILTERS_ROWS
#include <ndcl/engines/stencil.cl>

// Columns between two additions that keep their error.
#define COLUMNS_IN_SUM MAXIMUM(32 / DEPTH, 1)

#if DEPTH <= 9 && HAS_MANY_REGISTERS
#define EACH_PLANE UNROLL
#else
#define EACH_PLANE ROLLED
#endif

INLINE vector_t power_of_two(vector_t exponent) {
#if defined(__NV_CL_C_VERSION) && REAL_BITS == 32 && LANES == 1
  // As accurate as exp2, but for results too small to count.
  __asm__("ex2.approx.ftz.f32 %0, %0;" : "+f"(exponent));
  return exponent;
#else
  return exp2(exponent);
#endif
}

typedef struct {
  vector_t recent, total, error;
} sum_t;

INLINE vector_t settled(sum_t* sum) {
  add_exactly(&sum->total, &sum->error, sum->recent);
  sum->recent = 0;
  return exact_total(sum->total, sum->error);
}

INLINE void filter_rows(const window_t* window, vector_t results[ROWS]) {
  const real per_range = window->weights[window->taps];
  vector_t centres[ROWS];
  sum_t shifts[ROWS], weights[ROWS];
  UNROLL for (int row = 0; row < ROWS; ++row) {
    centres[row] = read_at(window, window->centre + row * ROW_STRIDE(window));
    shifts[row] = weights[row] = (sum_t){0, 0, 0};
  }
  int columns = 0;
  ROLLED for (int line = 0; line < LINES; ++line) {
    ROLLED for (int x = 0; x < SIZE_X; ++x) {
      EACH_PLANE for (int plane = 0; plane < DEPTH; ++plane) {
        const real nearness = window->weights[number_of_place(window, plane, line, x)];
        UNROLL for (int row = 0; row < ROWS; ++row) {
          const vector_t value = read_place(window, plane + row, line, x);
          const vector_t difference = is_left_out(value) ? (vector_t)0 : value - centres[row];
          const vector_t distance = difference * per_range;
          const vector_t weight = power_of_two(nearness - over_channels(distance * distance));
          shifts[row].recent += weight * difference;
          weights[row].recent += is_left_out(value) ? (vector_t)0 : weight;
        }
      }
      if (++columns < COLUMNS_IN_SUM) continue;
      columns = 0;
      UNROLL for (int row = 0; row < ROWS; ++row) {
        settled(shifts + row);
        settled(weights + row);
      }
    }
  }
  UNROLL for (int row = 0; row < ROWS; ++row) results[row] =
      centres[row] + settled(shifts + row) / settled(weights + row);
}
