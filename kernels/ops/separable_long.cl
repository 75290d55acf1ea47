// A window of any length along T, without local memory.
//
// A work item owns one vector of X at RUN consecutive places of T, so that each load serves RUN
// windows. It sums RUN taps at a time and adds those sums with their rounding errors kept, which
// makes the accuracy independent of the window's length.
#include <ndcl/ops/separable.cl>

INLINE vector_t fetch(global const input_t* src, const pass_t* pass, long start, long t, int count,
                      value_t outside HOOK_PARAMETERS) {
  t = source_index(t, pass->length[T], pass->border[T]);
  if (t == OUTSIDE) return repeat(outside);
  const long index = start + t * pass->length[X];
  if (count == ELEMENTS) return load_vector(src, index HOOK_ARGUMENTS);
  lanes_t lanes = {0};
  for (int i = 0; i < count; ++i)
    lanes.value[i] = to_value(src[index + i], index + i HOOK_ARGUMENTS);
  return lanes.vector;
}

kernel void separable_long(global const input_t* restrict src, global output_t* restrict dst,
                           pass_t pass, real cval, int before, int size,
                           real headroom HOOK_PARAMETERS) {
  const ulong vectors = (pass.length[X] + ELEMENTS - 1) / ELEMENTS;
  const ulong runs = (pass.length[T] + RUN - 1) / RUN;
  const long x = get_global_id(0) % vectors * ELEMENTS;
  const long t0 = get_global_id(0) / vectors % runs * RUN;
  const long batch = get_global_id(0) / vectors / runs;
  if (batch >= pass.batch) return;
  const long start = batch * pass.length[T] * pass.length[X] + x;
  const int count = min((long)ELEMENTS, pass.length[X] - x);
  const real scale = 1 / headroom;
#define FETCH(t) (fetch(src, &pass, start, t, count, VALUE_OF_REAL(cval) HOOK_ARGUMENTS) * scale)

  vector_t line[2 * RUN];
  vector_t total[RUN];
  vector_t error[RUN];
  UNROLL for (int i = 0; i < RUN; ++i) {
    line[RUN + i] = FETCH(t0 - before + i);
    total[i] = error[i] = 0;
  }
  for (int tap = 0; tap < size; tap += RUN) {
    UNROLL for (int i = 0; i < RUN; ++i) {
      line[i] = line[RUN + i];
      line[RUN + i] = FETCH(t0 - before + tap + RUN + i);
    }
    UNROLL for (int i = 0; i < RUN; ++i) {
      vector_t sum = line[i];
      UNROLL for (int k = 1; k < RUN; ++k) {
        if (tap + k < size) sum += line[i + k];
      }
      const vector_t rounded = total[i] + sum;
      const vector_t taken = rounded - total[i];
      error[i] += (total[i] - (rounded - taken)) + (sum - taken);
      total[i] = rounded;
    }
  }

  UNROLL for (int i = 0; i < RUN; ++i) {
    const long t = t0 + i;
    if (t >= pass.length[T]) continue;
    // Beside an infinite total, the error is NaN.
    vector_t sum = total[i] + (isnan(error[i]) ? (vector_t)0 : error[i]);
    if (AVERAGES) sum /= window_count(t, pass.length[T], pass.border[T], before, size) * scale;
    const long index = start + t * pass.length[X];
    if (count == ELEMENTS) {
      store_vector(sum, dst, index, false HOOK_ARGUMENTS);
    } else {
      store_part(sum, dst, index, count HOOK_ARGUMENTS);
    }
  }
}
