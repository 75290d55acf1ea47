// Changes the length of the middle axis of an array seen as inner x length x outer. Elements are
// cells, and the old and the new ones cover the same stretch.
#include <ndcl/engines/hooked_vector.cl>

OUTLINED void resample_vector(ulong item, global const input_t* src, global output_t* dst,
                              long inner, long old_length, long length,
                              long outer HOOK_PARAMETERS) {
  const ulong vectors = (inner + ELEMENTS - 1) / ELEMENTS;
  const long x = item % vectors * ELEMENTS;
  const long i = item / vectors % length;
  const long batch = item / vectors / length;
  if (batch >= outer) return;
#define LOAD(i) load_part(src, (batch * old_length + (i)) * inner + x, inner - x HOOK_ARGUMENTS)

  // The new cell's centre, in units of 1 / (2 * length) old cells, so that it is exact.
  const long centre = (2 * i + 1) * old_length;
#if IS_LINEAR
  const long place = clamp(centre - length, 0L, 2 * length * (old_length - 1));
  const long left = place / (2 * length);
  const real share = (real)(place % (2 * length)) / (2 * length);
  const vector_t result =
      share == 0 ? LOAD(left) : LOAD(left) * (1 - share) + LOAD(left + 1) * share;
#else
  const vector_t result = LOAD(centre / (2 * length));
#endif
  store_part(result, dst, (batch * length + i) * inner + x, inner - x HOOK_ARGUMENTS);
}

kernel void resample(global const input_t* restrict src, global output_t* restrict dst, long inner,
                     long old_length, long length, long outer HOOK_PARAMETERS) {
  resample_vector(get_global_id(0), src, dst, inner, old_length, length, outer HOOK_ARGUMENTS);
}
