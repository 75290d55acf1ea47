// Gives one axis of inner x length x outer real numbers another length, with the tables of
// list_taps.cl. An item takes one number. Macros: REAL and INDEX.
#include <ndcl/core/prelude.cl>

#include <ndcl/engines/border.cl>

kernel void resample_gpu(global const REAL* restrict values, global REAL* restrict result,
                         global const int* restrict sources, global const REAL* restrict weights,
                         long inner, long old_length, long length, long outer, long taps) {
  index_t rest = get_global_id(0);
  const index_t first = next_digit(&rest, inner), place = next_digit(&rest, length);
  if (rest >= outer) return;
  global const REAL* const line = values + rest * old_length * inner + first;
  REAL sum = 0;
  SEVERAL_AT_ONCE for (long tap = place * taps; tap < (place + 1) * taps; ++tap) {
    const REAL weight = weights[tap];
    sum += weight != 0 ? weight * line[sources[tap] * (index_t)inner] : 0;
  }
  result[get_global_id(0)] = sum;
}
