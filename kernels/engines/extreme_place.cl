// The place of the first extreme in each part of each row, as length x rows. A work group takes a
// part. Its items keep only the best block of values that they have seen, and search that at the
// end. Macros: GROUP, the items of a group; and BLOCK, the vectors of a block.
#include <ndcl/engines/extreme_candidate.cl>
#include <ndcl/engines/extremes.cl>

typedef VECTOR_OF(int, LANES) places_t;

// A CPU's last vector may overlap the one before.
#define EACH_OF_BLOCK(block)                                                              \
  UNROLL_ON_GPU for (int n = 0, place = (block); n < BLOCK && (!IS_CPU || place < count); \
                     ++n, place += ITEMS * ELEMENTS)
#define VECTOR_AT(place) load_vector(src, first + min(place, count - ELEMENTS) HOOK_ARGUMENTS)

INLINE real extreme_lane(vector_t vector) {
  UNROLL for (int distance = LANES / 2; distance > 0; distance /= 2) {
    const lanes_t from = {vector};
    lanes_t to;
    UNROLL for (int i = 0; i < LANES; ++i) to.lane[i] = from.lane[i ^ distance];
    vector = extreme(vector, to.vector);
  }
  return ((lanes_t){vector}).lane[0];
}

// Of the item's share of `count` values. With fewer than a vector, it looks back before them.
OUTLINED candidate_t best_of(global const input_t* src, long first, int count HOOK_PARAMETERS) {
  real best = 0;
  int best_block = -1;
  ROLLED for (int block = GROUP == 1 ? 0 : get_local_id(0) * ELEMENTS; block < count;
              block += BLOCK * ITEMS * ELEMENTS) {
    vector_t extremes = OMITS_NAN ? REAL_NAN : IS_MAXIMUM ? REAL_LOWEST : REAL_HIGHEST;
    EACH_OF_BLOCK(block) extremes = extreme(extremes, VECTOR_AT(place));
    const real own = extreme_lane(extremes);
    if (best_block < 0 || beats(own, best)) best = own, best_block = block;
  }
  if (best_block < 0) return (candidate_t){NOWHERE, 0};

  union {
    places_t all;
    int each[LANES];
  } lanes, found = {INT_MAX};
  UNROLL for (int i = 0; i < LANES; ++i) lanes.each[i] = i;
  EACH_OF_BLOCK(best_block) {
    const vector_t values = VECTOR_AT(place);
    const mask_t is_it = best == best ? values == (vector_t)best : values != values;
    const places_t places = lanes.all + min(place, count - ELEMENTS);
    found.all = (CONVERT(int, is_it) != 0) & (places < found.all) ? places : found.all;
  }
  int place = INT_MAX;
  UNROLL for (int i = 0; i < LANES; ++i) place = MINIMUM(place, found.each[i]);
  return (candidate_t){place, best};
}

// With several parts in a row it gives their candidates, and else the result.
kernel void extreme_place(global const input_t* restrict src, global output_t* restrict dst,
                          rows_t rows HOOK_PARAMETERS) {
  local candidate_t shared[GROUP];
  const long number = GROUP == 1 ? get_global_id(0) : get_group_id(0);
  if (GROUP == 1 && number >= rows.count * rows.parts) return;
  const long row = rows.parts == 1 ? number : number / rows.parts;
  const long start = (number - row * rows.parts) * rows.part_length;
  candidate_t own = best_of(src, row * rows.length + start,
                            min(rows.part_length, rows.length - start) HOOK_ARGUMENTS);
  own = best_in_group(own, shared);
  own.place += start;
  if (GROUP > 1 && get_local_id(0) > 0) return;
  if (rows.parts == 1) ((global long*)dst)[number] = result_of(own);
  if (rows.parts > 1) ((global candidate_t*)dst)[number] = own;
}
