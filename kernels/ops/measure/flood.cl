// A watershed whose result does not depend on any order of work. An element's key is the level at
// which the flood reaches it, and then the steps since the flood rose to that level. Rounds lower
// each key to what its least neighbour's allows. Then each element follows those neighbours back to
// a marker. Macros: CHUNK, the elements that are skipped together while nothing near them changes;
// LEVEL_BITS, 32 or 64; and MARKER and LABEL, the types of the markers and of the result.
#include <ndcl/ops/measure/adjacency.cl>

#if LEVEL_BITS == 32
typedef uint level_t;
typedef ulong flood_key_t;
#define KEY_AT(level) ((ulong)(level) << 32)
#define ONE_STEP 1
#define IS_BELOW(a, b) ((a) < (b))
#else
typedef ulong level_t;
typedef ulong2 flood_key_t;
#define KEY_AT(level) (ulong2)(level, 0)
#define ONE_STEP (ulong2)(0, 1)
#define IS_BELOW(a, b) ((a).x < (b).x || ((a).x == (b).x && (a).y < (b).y))
#endif

// The height of an element whose key stays as it is.
#define FIXED (~(level_t)0)
#define UNREACHED ((flood_key_t)(ULONG_MAX))

// The `count` elements that are given lie from `first` on, among `all`. Those round them are fixed.
typedef struct {
  long first, count, all;
} flood_t;

kernel void start_flood(global const level_t* levels, global const MARKER* markers,
                        global level_t* heights, global flood_key_t* keys, global LABEL* labels,
                        flood_t layout) {
  if (get_global_id(0) >= layout.all) return;
  const index_t i = get_global_id(0), own = i - layout.first;
  heights[i] = FIXED;
  if (own < 0 || own >= layout.count) return;
  const bool is_marker = (markers[own] < 0 || markers[own] > 0) && levels[own] != FIXED;
  if (!is_marker) heights[i] = levels[own];
  keys[i] = is_marker ? KEY_AT(levels[own]) : UNREACHED;
  labels[i] = is_marker ? markers[own] : 0;
}

// Its offset, or 0 if none has been reached.
INLINE index_t least_neighbour(global const flood_key_t* key, int ends,
                               const adjacency_t* adjacency, global const neighbour_t* neighbours,
                               flood_key_t* least) {
  index_t offset = 0;
  *least = UNREACHED;
  for (int n = 0; n < adjacency->neighbours; ++n) {
    if ((ends & neighbours[n].ends) == 0 && IS_BELOW(key[neighbours[n].offset], *least))
      *least = key[offset = neighbours[n].offset];
  }
  return offset;
}

// A chunk is due in the round that its stamp has. One that changes is due again, so that both
// arrays of keys get its values. The last stamp says whether any is due.
OUTLINED void lower_key(global const level_t* heights, global const flood_key_t* keys,
                        global flood_key_t* next_keys, global int* next_stamps, index_t i,
                        int round, long last_stamp, const adjacency_t* adjacency,
                        global const neighbour_t* neighbours) {
  const int ends = ends_at(i, adjacency);
  const flood_key_t own = KEY_AT(heights[i]);
  flood_key_t least;
  const flood_key_t key = least_neighbour(keys + i, ends, adjacency, neighbours, &least) == 0
                              ? UNREACHED
                          : IS_BELOW(least, own) ? own
                                                 : least + ONE_STEP;
  next_keys[i] = key;
  if (!IS_BELOW(key, keys[i]) && !IS_BELOW(keys[i], key)) return;
  next_stamps[i / CHUNK] = next_stamps[last_stamp] = round + 1;
  for (int n = 0; n < adjacency->neighbours; ++n) {
    if ((ends & neighbours[n].ends) == 0)
      next_stamps[(i + neighbours[n].offset) / CHUNK] = round + 1;
  }
}

kernel void lower_keys(global const level_t* heights, global const flood_key_t* keys,
                       global flood_key_t* next_keys, global const int* stamps,
                       global int* next_stamps, int round, flood_t layout, adjacency_t adjacency,
                       global const neighbour_t* neighbours) {
  const index_t first = get_global_id(0) * (IS_CPU ? CHUNK : 1);
  if (first >= layout.all || stamps[first / CHUNK] != round) return;
  for (index_t i = first; i < min(first + (IS_CPU ? CHUNK : 1), (index_t)layout.all); ++i) {
    if (heights[i] != FIXED)
      lower_key(heights, keys, next_keys, next_stamps, i, round, (layout.all + CHUNK - 1) / CHUNK,
                &adjacency, neighbours);
  }
}

kernel void link_elements(global const level_t* heights, global const flood_key_t* keys,
                          global int* links, flood_t layout, adjacency_t adjacency,
                          global const neighbour_t* neighbours) {
  const index_t i = get_global_id(0);
  if (i >= layout.all) return;
  flood_key_t least;
  links[i] = heights[i] == FIXED ? i
                                 : i + least_neighbour(keys + i, ends_at(i, &adjacency), &adjacency,
                                                       neighbours, &least);
}

// Each round follows 8 links of the last.
kernel void follow_links(global const int* links, global int* next_links, flood_t layout) {
  if (get_global_id(0) >= layout.all) return;
  int own = get_global_id(0);
  for (int step = 0; step < 8 && links[own] != own; ++step) own = links[own];
  next_links[get_global_id(0)] = own;
}

kernel void take_labels(global const int* links, global const LABEL* labels, global LABEL* result,
                        flood_t layout) {
  if (get_global_id(0) < layout.count)
    result[get_global_id(0)] = labels[links[layout.first + get_global_id(0)]];
}
