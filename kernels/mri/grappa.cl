// Fills each missing sample of one slice with a weighted sum of all coils' neighbours. Samples with
// the same neighbours have one pattern. Macros: REAL and PART, and COILS.
#include <ndcl/core/complex.cl>

// `patterns` has for each element of the mask where its pattern's `neighbours` start and end, or a
// negative start for a sample that was acquired. A neighbour is its distance on each axis, and has
// a weight for each pair of coils. K-space goes on at its other end.
kernel void grappa(global const Pair* src, global Pair* dst, int4 size, int4 mask_size,
                   long first_sample, long first_pattern, global const int2* patterns,
                   global const int4* neighbours, global const Pair* weights) {
  const long volume = (long)size.x * size.y * size.z;
  const long index = get_global_id(0);
  if (index >= volume) return;
  const int4 place = (int4)(index % size.x, index / size.x % size.y, index / size.x / size.y, 0);
  const int4 own = place % mask_size;
  const int2 pattern =
      patterns[first_pattern + own.x + mask_size.x * (own.y + (long)mask_size.y * own.z)];
  src += first_sample;

  Pair sums[COILS];
  for (int to = 0; to < COILS; ++to) sums[to] = pattern.x < 0 ? src[index + to * volume] : (Pair)0;
  for (int n = max(pattern.x, 0); n < pattern.y; ++n) {
    const int4 at = (place + neighbours[n] + size) % size;
    for (int from = 0; from < COILS; ++from) {
      const Pair value = src[at.x + size.x * (at.y + (long)size.y * at.z) + from * volume];
      global const Pair* const row = weights + ((long)n * COILS + from) * COILS;
      for (int to = 0; to < COILS; ++to) sums[to] += JOIN_EXPANDED(multiply_, REAL)(value, row[to]);
    }
  }
  for (int to = 0; to < COILS; ++to) dst[first_sample + index + to * volume] = sums[to];
}
