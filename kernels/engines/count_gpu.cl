// Counts the values from 1 to `bins` in each part of each row, into outer x bins x parts. A work
// group takes a part. Macros: LOCAL_BINS, or 0 if it is to count in the output; and AT_ONCE, the
// vectors that an item loads together.
#include <ndcl/engines/hooked_vector.cl>

typedef struct {
  long length, outer, parts, bins;
} counting_t;

#if LOCAL_BINS > 0
#define BIN(number) counts[number]
#else
#define BIN(number) dst[(number)*layout.outer]
#endif
#define COUNT(value) \
  if ((value) > 0) atomic_inc(&BIN((value)-1))

kernel void count_gpu(global const input_t* restrict src, global uint* restrict dst,
                      counting_t layout HOOK_PARAMETERS) {
  const long row = get_group_id(0) % layout.outer, part = get_group_id(0) / layout.outer;
  const int item = get_local_id(0), items = get_local_size(0);
  dst += row + part * layout.bins * layout.outer;
#if LOCAL_BINS > 0
  local uint counts[LOCAL_BINS];
#endif
  for (int i = item; i < layout.bins; i += items) BIN(i) = 0;
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

  const long vectors = layout.length / ELEMENTS, first = row * layout.length;
  const long end = vectors * (part + 1) / layout.parts;
  ROLLED for (long i = vectors * part / layout.parts + item; i < end; i += AT_ONCE * items) {
    // No compiler moves a load ahead of an atomic.
    lanes_t values[AT_ONCE];
    UNROLL for (int n = 0; n < AT_ONCE; ++n) values[n].vector =
        load_vector(src, first + min(i + n * items, end - 1) * ELEMENTS HOOK_ARGUMENTS);
    UNROLL for (int n = 0; n < AT_ONCE; ++n) {
      if (i + n * items >= end) continue;
      UNROLL for (int lane = 0; lane < ELEMENTS; ++lane) COUNT(values[n].lane[lane]);
    }
  }
#if LOCAL_BINS > 0
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = item; i < layout.bins; i += items) dst[i * layout.outer] = counts[i];
#endif
}
