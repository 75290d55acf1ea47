// A weighted sum. With COMPLEX_WEIGHTS, each tap has a real and an imaginary weight.
#include <ndcl/engines/stencil.cl>

// Taps between two additions that keep their error.
#define RUN 8

INLINE vector_t weigh(const window_t* window, int tap) {
  vector_t value = read_tap(window, tap);
#if COMPLEX_WEIGHTS
  const value_t imaginary = (value_t)(-1, 1) * window->weights[2 * tap + 1];
  return value * window->weights[2 * tap] + partner(value) * repeat(imaginary);
#else
  return value * window->weights[tap];
#endif
}

INLINE vector_t filter(const window_t* window) {
  vector_t total = 0;
  vector_t error = 0;
  for (int first = 0; first < window->taps; first += RUN) {
    vector_t sum = 0;
    UNROLL for (int tap = 0; tap < RUN; ++tap) {
      if (first + tap < window->taps) sum += weigh(window, first + tap);
    }
    add_exactly(&total, &error, sum);
  }
  return exact_total(total, error);
}
