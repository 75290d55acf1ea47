// The windows at RUN neighbouring places of a line, so that each load serves them all. The kernel
// defines `line_t` and `read_line` first. A sum's rounding does not depend on where its run starts,
// which lets slabs give the bits of the whole.
#pragma once

#include <ndcl/engines/long_window.cl>

// Each of these takes the places from first + i up to first + i + size into results[i].

// For fewer than RUN places.
INLINE void take_few(const line_t* line, int first, int size, constant real* weights,
                     vector_t results[RUN]) {
  if (size == 0) return;
  vector_t held[2 * RUN];
  UNROLL for (int i = 0; i < RUN - 1; ++i) held[i] = read_line(line, first + i);
  UNROLL for (int k = 0; k < RUN - 1; ++k) {
    if (k >= size) continue;
    held[k + RUN - 1] = read_line(line, first + k + RUN - 1);
    UNROLL for (int i = 0; i < RUN; ++i) results[i] =
        NEXT(results[i], held[k + i], TAP_WEIGHT(first + k));
  }
}

#ifdef IS_MAXIMUM

// The windows share their middle. Each adds the end of what lies before, and the start of what
// lies after.
INLINE void take_many(const line_t* line, int first, int size, constant real* weights,
                      vector_t results[RUN]) {
  vector_t middle = read_line(line, first + size - 1);
  int place = first + RUN - 1;
  ROLLED for (; place + 4 < first + size; place += 4) {
    const vector_t low = extreme(read_line(line, place), read_line(line, place + 1));
    const vector_t high = extreme(read_line(line, place + 2), read_line(line, place + 3));
    middle = extreme(middle, extreme(low, high));
  }
  ROLLED for (; place + 1 < first + size; ++place) middle = extreme(middle, read_line(line, place));

  results[RUN - 1] = middle;
  UNROLL for (int i = RUN - 2; i >= 0; --i) results[i] =
      extreme(results[i + 1], read_line(line, first + i));
  vector_t after = read_line(line, first + size);
  UNROLL for (int i = 1; i < RUN; ++i) {
    if (i > 1) after = extreme(after, read_line(line, first + size + i - 1));
    results[i] = extreme(results[i], after);
  }
}

#elif WEIGHTED

INLINE void take_many(const line_t* line, int first, int size, constant real* weights,
                      vector_t results[RUN]) {
  vector_t sums[RUN];
  UNROLL for (int i = 0; i < RUN; ++i) sums[i] = 0;
#define WEIGH(place, from, to)                                                         \
  do {                                                                                 \
    const vector_t value = read_line(line, place);                                     \
    UNROLL for (int i = 0; i < RUN; ++i) {                                             \
      if (i >= (from) && i < (to)) sums[i] = NEXT(sums[i], value, weights[(place)-i]); \
    }                                                                                  \
  } while (0)

  UNROLL for (int k = 0; k < RUN - 1; ++k) WEIGH(first + k, 0, k + 1);
  LOOP_HINT(unroll 4)
  for (int place = first + RUN - 1; place < first + size; ++place) WEIGH(place, 0, RUN);
  UNROLL for (int k = 0; k < RUN - 1; ++k) WEIGH(first + size + k, k + 1, RUN);
  UNROLL for (int i = 0; i < RUN; ++i) results[i] += sums[i];
}

#else

// A comb is the sum of every RUNth place, and a box is the sum of RUN neighbouring combs.
INLINE void take_many(const line_t* line, int first, int size, constant real* weights,
                      vector_t results[RUN]) {
  const real weight = weights[0];
  const int end = first + size / RUN * RUN;
  vector_t combs[2 * RUN];
  UNROLL for (int i = 0; i < RUN; ++i) {
    combs[i] = read_line(line, first + i) * weight;
    combs[i + RUN] = 0;
  }
  ROLLED for (int tooth = RUN; first + tooth < end; tooth += RUN) {
    UNROLL for (int i = 0; i < RUN; ++i) {
      const vector_t value = read_line(line, first + tooth + i);
      combs[i] += value * weight;
      combs[i + RUN] += value * weight;
    }
  }
  UNROLL for (int i = 0; i < RUN - 1; ++i) combs[i + RUN] += read_line(line, end + i) * weight;

  UNROLL for (int width = 1; width < RUN; width *= 2) {
    UNROLL for (int i = 0; i < 2 * RUN; ++i) {
      if (i + 2 * width < 2 * RUN) combs[i] += combs[i + width];
    }
  }
  UNROLL for (int i = 0; i < RUN; ++i) results[i] += combs[i];
  take_few(line, end, size % RUN, weights, results);
}

#endif

// Gives the windows that start at the line's first RUN places.
INLINE void run_windows(const line_t* line, int size, constant real* weights,
                        vector_t results[RUN]) {
#ifdef IS_MAXIMUM
  if (size >= RUN) {
    take_many(line, 0, size, weights, results);
    return;
  }
  UNROLL for (int i = 0; i < RUN; ++i) results[i] = read_line(line, i);
  take_few(line, 1, size - 1, weights, results);
#else
  UNROLL for (int i = 0; i < RUN; ++i) results[i] = 0;
  if (size < RUN) {
    take_few(line, 0, size, weights, results);
    return;
  }
  // The last segment takes up what would be too short for one.
  int first = 0;
  ROLLED do {
    const int count = size - first < SEGMENT + RUN ? size - first : SEGMENT;
    take_many(line, first, count, weights, results);
    first += count;
  }
  while (first < size)
    ;
#endif
}
