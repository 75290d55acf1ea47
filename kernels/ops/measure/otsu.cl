// Otsu (1979): the split of a histogram with the greatest variance between its two classes. A group
// takes a histogram, and each item a run of its bins. Macros: those of group.cl.
#include <ndcl/core/group.cl>

#ifdef cl_khr_fp64
typedef double real;
typedef double2 choice_t;
#else
typedef float real;
typedef float2 choice_t;
#endif

// A variance and its bin. The first of equals wins.
#define BETTER(a, b) ((b).x > (a).x || ((b).x == (a).x && (b).y < (a).y) ? (b) : (a))
GROUP_REDUCTION(group_best, choice_t, BETTER)

INLINE long count_at(global const input_t* src, long index HOOK_PARAMETERS) {
  long count;
  load_element(&count, src, index HOOK_ARGUMENTS);
  return count;
}

kernel void split_histogram(global const input_t* restrict src, global output_t* restrict dst,
                            long histograms, int bins HOOK_PARAMETERS) {
  local long2 sums[GROUP];
  local choice_t shared[GROUP];
  const int chunk = (bins + ITEMS - 1) / ITEMS, first = get_local_id(0) * chunk,
            end = min(first + chunk, bins);
#define COUNT(bin) count_at(src, get_group_id(0) + (bin)*histograms HOOK_ARGUMENTS)
  // Of the counts, and of those times their bins.
  long2 own = 0, below = 0, all = 0;
  for (int bin = first; bin < end; ++bin) own += COUNT(bin) * (long2)(1, bin);
  sums[get_local_id(0)] = own;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int item = 0; item < ITEMS; ++item) {
    if (item == get_local_id(0)) below = all;
    all += sums[item];
  }
  // The classes' means are taken from about the whole's, so that a float can tell their gap.
  const long centre = all.y / max(all.x, 1L);
  choice_t best = (choice_t)(-1, 0);
  for (int bin = first; bin < end && below.x < all.x; ++bin) {
    const long count = COUNT(bin);
    if (count == 0) continue;
    below += count * (long2)(1, bin);
    const long2 above = all - below;
    const real gap = above.x == 0 ? 0
                                  : (real)(above.y - centre * above.x) / above.x -
                                        (real)(below.y - centre * below.x) / below.x;
    const choice_t here = (choice_t)(gap * gap * below.x * above.x, bin);
    best = BETTER(best, here);
  }
  const int split = group_best(best, shared).y;
  if (get_local_id(0) == 0) store_element(&split, dst, get_group_id(0) HOOK_ARGUMENTS);
}
