// The arrays of flood.cl. They are padded with barred elements, so a neighbour is just an offset.
// Macros: CHUNK, the elements that an item takes; and LEVEL, uint or ulong.
#pragma once
#include <ndcl/ops/measure/adjacency.cl>
#include <ndcl/ops/measure/racing.cl>

typedef LEVEL level_t;
// No flood comes there. Element 0 always is, and so stands for none.
#define BARRED (~(level_t)0)

// See Flood.
typedef struct {
  // The given elements, and where they lie among the padded.
  long count, first, end;
  long chunks, neighbours;
  // The padded elements of a face, if there are any beyond the array.
  long face;
  // After each block of given elements comes a pad.
  long padded_axes, blocks[6], pads[6];
} flood_t;

// The last round of `follow_links` that has left any.
typedef struct {
  int has_paths, has_basins;
} progress_t;

// A link is another element, or ends a path. Taking the last twice gives the index back.
#define SETTLED (-1)
#define IS_MARKER(link) ((link) < SETTLED)
#define MARKER_LINK(i) (-2 - (i))

// From one element of a chunk to the next.
#define GAP (IS_CPU ? 1 : 32)
#define FOR_EACH_OF_CHUNK UNROLL_ON_GPU for (int k = 0; k < CHUNK; ++k)

INLINE int chunk_start(void) {
  return (uint)get_global_id(0) / GAP * (GAP * CHUNK) + (uint)get_global_id(0) % GAP;
}

INLINE int own_chunk(const flood_t* layout) {
  return (int)layout->first + chunk_start();
}

// Whether the item has a chunk in which something is left to do.
INLINE bool has_work(global const uchar* is_open, const flood_t* layout) {
  return get_global_id(0) < layout->chunks && is_open[get_global_id(0)];
}

// For each element of a chunk, the first of its least neighbours.
typedef struct {
  level_t levels[CHUNK];
  uint steps[CHUNK];
  int offsets[CHUNK];
} least_t;

// What counts besides the level: the steps, which other items may be writing; or that the neighbour
// lies in another basin.
enum { BY_LEVEL, BY_STEPS, BY_RACING_STEPS, BEYOND_BASIN };

// The arrays start at the chunk, and `further` has the steps or the links. False if all of the
// chunk is barred.
INLINE bool find_least(least_t* least, global const level_t* levels, global uint* further, int rule,
                       const flood_t* layout, global const neighbour_t* neighbours) {
  const bool has_steps = rule == BY_STEPS || rule == BY_RACING_STEPS;
  level_t common = BARRED;
  FOR_EACH_OF_CHUNK common &= levels[k * GAP];
  if (common == BARRED) return false;
  FOR_EACH_OF_CHUNK least->levels[k] = BARRED, least->steps[k] = least->offsets[k] = 0;
  for (int n = 0; n < (int)layout->neighbours; ++n) {
    const index_t offset = neighbours[n].offset;
    FOR_EACH_OF_CHUNK {
      const index_t other = offset + k * GAP;
      const level_t level = levels[other], known = least->levels[k];
      const uint own = rule == BY_RACING_STEPS ? RACING_READ(further + other)
                       : rule == BY_LEVEL      ? 0
                                               : further[other];
      const uint fewest = least->steps[k];
      const int chosen = least->offsets[k];
      const bool is_less = rule == BEYOND_BASIN
                               ? (level < known) & (own != further[k * GAP])
                               : (level < known) | (has_steps & (level == known) & (own < fewest));
      least->levels[k] = is_less ? level : known;
      if (has_steps) least->steps[k] = is_less ? own : fewest;
      least->offsets[k] = is_less ? (int)offset : chosen;
    }
  }
  return true;
}

// An end stays as it is. This takes no branch, which a CPU could not foresee.
INLINE int next_link(global int* links, int link) {
  const int next = RACING_READ(links + max(link, 0));
  return link < 0 ? link : next;
}

// A GPU's items shorten a long path together, in several rounds. A CPU's does it alone.
OUTLINED int follow_far(global int* links, int start, bool keeps_markers, bool* is_whole) {
  int link = start, next = RACING_READ(links + link);
  for (int hop = 0; next >= 0 && next != link && (IS_CPU || hop < 32); ++hop)
    link = next, next = RACING_READ(links + link);
  *is_whole &= next < 0 || next == link;
  const int end = keeps_markers ? next : max(next, SETTLED);
  for (int on = start; IS_CPU && on != link && (next = RACING_READ(links + on)) >= 0; on = next)
    RACING_WRITE(links + on, end);
  return end;
}

// Links each element to the end of its path. One that is linked to itself is the root of a basin,
// which has no pass yet.
kernel void follow_links(global int* links, global int* passes, global uchar* is_open,
                         global progress_t* progress, int round, int keeps_markers,
                         flood_t layout) {
  if (!has_work(is_open, &layout)) return;
  bool is_whole = true, has_basins = false;
  FOR_EACH_OF_CHUNK {
    const int i = own_chunk(&layout) + k * GAP, given = RACING_READ(links + i);
    int link = next_link(links, next_link(links, next_link(links, given)));
    if ((link >= 0) & (next_link(links, link) != link))
      link = follow_far(links, IS_CPU ? i : link, keeps_markers, &is_whole);
    link = keeps_markers || given < 0 ? link : max(link, SETTLED);
    if (IS_CPU || link != given) RACING_WRITE(links + i, link);
    if (link == i) passes[i] = 0;
    has_basins |= link >= 0;
  }
  is_open[get_global_id(0)] = has_basins;
  if (!is_whole && RACING_READ(&progress->has_paths) != round)
    RACING_WRITE(&progress->has_paths, round);
  if (has_basins && RACING_READ(&progress->has_basins) != round)
    RACING_WRITE(&progress->has_basins, round);
}
