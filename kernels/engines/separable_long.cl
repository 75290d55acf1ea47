// A window along T that is too long for any tile.
//
// A work item owns one vector of X at RUN consecutive places of T, so that each load serves RUN
// windows. It combines RUN taps at a time, and adds those sums with their rounding errors kept.
#include <ndcl/engines/long_window.cl>

OUTLINED vector_t fetch(global const input_t* src, const pass_t* pass, long start, long t,
                        long count, value_t outside HOOK_PARAMETERS) {
  t = SOURCE(T, t);
  return t == OUTSIDE ? repeat(outside)
                      : load_part(src, start + t * pass->length[X], count HOOK_ARGUMENTS);
}

OUTLINED void filter_run(ulong item, global const input_t* src, global output_t* dst,
                         const pass_t* pass, real cval, global const real* weights, int before,
                         int size HOOK_PARAMETERS) {
  const long length = pass->length[T];
  const ulong vectors = (pass->length[X] + ELEMENTS - 1) / ELEMENTS;
  const ulong runs = (length + RUN - 1) / RUN;
  const long x = item % vectors * ELEMENTS;
  const long t0 = item / vectors % runs * RUN;
  const long batch = item / vectors / runs;
  if (batch >= pass->batch) return;
  const long start = batch * length * pass->length[X] + x;
  const long count = pass->length[X] - x;
#define FETCH(t) fetch(src, pass, start, t, count, VALUE_OF_REAL(cval) HOOK_ARGUMENTS)

  vector_t line[2 * RUN];
  vector_t total[RUN];
  vector_t error[RUN];
  UNROLL for (int i = 0; i < RUN; ++i) {
    line[RUN + i] = FETCH(t0 - before + i);
    total[i] = error[i] = 0;
  }
  for (int tap = 0; tap < size; tap += RUN) {
    vector_t part[RUN];
    UNROLL for (int i = 0; i < RUN; ++i) {
      line[i] = line[RUN + i];
      line[RUN + i] = FETCH(t0 - before + tap + RUN + i);
      part[i] = FIRST(line[i], TAP_WEIGHT(tap));
    }
    UNROLL for (int k = 1; k < RUN; ++k) {
      if (tap + k >= size) break;
      UNROLL for (int i = 0; i < RUN; ++i) part[i] =
          NEXT(part[i], line[i + k], TAP_WEIGHT(tap + k));
    }
    UNROLL for (int i = 0; i < RUN; ++i) {
#ifdef IS_MAXIMUM
      total[i] = tap == 0 ? part[i] : extreme(total[i], part[i]);
#else
      add_exactly(&total[i], &error[i], part[i]);
#endif
    }
  }

  UNROLL for (int i = 0; i < RUN; ++i) {
    const long t = t0 + i;
    if (t >= length) break;
#ifndef IS_MAXIMUM
    total[i] = exact_total(total[i], error[i]);
    if (AVERAGES) total[i] /= DIVISOR(weights, t, length, pass->border[T], before, size);
#endif
    store_part(total[i], dst, start + t * pass->length[X], count HOOK_ARGUMENTS);
  }
}

kernel void separable_long(global const input_t* restrict src, global output_t* restrict dst,
                           pass_t pass, real cval, global const real* restrict weights, int before,
                           int size HOOK_PARAMETERS) {
  filter_run(get_global_id(0), src, dst, &pass, cval, weights, before, size HOOK_ARGUMENTS);
}
