// Raises each element to the level at which a flood reaches it, in Boruvka's way. Elements descend
// into basins. In a round, each basin fills up to its lowest pass and joins what lies beyond, which
// at least halves their number. One that has joined a marker is settled.
#pragma once
#include <ndcl/ops/measure/flood_arrays.cl>

// No two elements are equal in this order, so at most two basins choose each other.
INLINE bool is_lower(level_t level, int i, level_t other_level, int other) {
  return (level < other_level) | ((level == other_level) & (i < other));
}

INLINE bool is_above(level_t level, const least_t* least, int k) {
  return is_lower(least->levels[k], least->offsets[k], level, 0);
}

OUTLINED bool descend_chunk(global const level_t* levels, global int* links, int first,
                            const flood_t* layout, global const neighbour_t* neighbours) {
  least_t least;
  if (!find_least(&least, levels + first, 0, BY_LEVEL, layout, neighbours)) return false;
  FOR_EACH_OF_CHUNK {
    const long i = first + k * GAP;
    if (is_above(levels[i], &least, k) & (links[i] >= 0)) links[i] = i + least.offsets[k];
  }
  return true;
}

kernel void descend(global const level_t* restrict levels, global int* restrict links,
                    global uchar* restrict is_open, flood_t layout,
                    global const neighbour_t* restrict neighbours) {
  if (get_global_id(0) >= layout.chunks) return;
  is_open[get_global_id(0)] = descend_chunk(levels, links, own_chunk(&layout), &layout, neighbours);
}

// A pass is the higher of two neighbours of which one lies in the basin.
OUTLINED void offer_passes(global const level_t* levels, global int* links,
                           volatile global int* passes, int first, const flood_t* layout,
                           global const neighbour_t* neighbours) {
  least_t least;
  if (!find_least(&least, levels + first, (global uint*)links + first, BEYOND_BASIN, layout,
                  neighbours))
    return;
  FOR_EACH_OF_CHUNK {
    const long i = first + k * GAP;
    least.offsets[k] = is_above(levels[i], &least, k) ? 0 : least.offsets[k];
    least.levels[k] = links[i] < 0 ? BARRED : max(levels[i], least.levels[k]);
  }
  FOR_EACH_OF_CHUNK {
    if (!IS_CPU && least.levels[k] == BARRED) continue;
    const int i = first + k * GAP, pass = i + least.offsets[k];
    volatile global int* const own = passes + max(links[i], 0);
    for (int known = RACING_READ(own); is_lower(least.levels[k], pass, levels[known], known);) {
      const int found = atomic_cmpxchg(own, known, pass);
      if (found == known) break;
      known = found;
    }
  }
}

kernel void find_passes(global const level_t* restrict levels, global int* restrict links,
                        global int* passes, global const uchar* is_open, flood_t layout,
                        global const neighbour_t* restrict neighbours) {
  if (has_work(is_open, &layout))
    offer_passes(levels, links, passes, own_chunk(&layout), &layout, neighbours);
}

INLINE int lowest_beyond(global const level_t* levels, global const int* links, int i,
                         const flood_t* layout, global const neighbour_t* neighbours) {
  int lowest = 0;
  level_t least = BARRED;
  ROLLED for (int n = 0; n < (int)layout->neighbours; ++n) {
    const int other = i + (int)neighbours[n].offset;
    const level_t level = levels[other] | -(level_t)(links[other] == links[i]);
    lowest = level < least ? other : lowest;
    least = level < least ? level : least;
  }
  return lowest;
}

kernel void cross_passes(global const level_t* restrict levels, global const int* restrict links,
                         global const int* restrict passes, global int* restrict targets,
                         global const uchar* is_open, flood_t layout,
                         global const neighbour_t* restrict neighbours) {
  if (!has_work(is_open, &layout)) return;
  FOR_EACH_OF_CHUNK {
    const int i = own_chunk(&layout) + k * GAP;
    if (links[i] != i) continue;
    const int pass = passes[i];
    const int beyond =
        links[pass] == i ? lowest_beyond(levels, links, pass, &layout, neighbours) : pass;
    targets[i] = max(links[beyond], SETTLED);
  }
}

// No pass is itself raised, since its own basin has one that is no higher. Of two basins that have
// chosen each other, the first stays.
OUTLINED void fill_chunk(global level_t* levels, global int* restrict links,
                         global const int* restrict passes, global const int* restrict targets,
                         int first) {
  level_t filled[CHUNK];
  FOR_EACH_OF_CHUNK {
    const int link = links[first + k * GAP], basin = max(link, 0), target = targets[basin];
    filled[k] = levels[passes[basin]] & -(level_t)(link >= 0);
    const bool stays = (link < 0) | ((basin < target) & (targets[max(target, 0)] == basin));
    links[first + k * GAP] = stays ? link : target;
  }
  FOR_EACH_OF_CHUNK {
    global level_t* const level = levels + first + k * GAP;
    if ((IS_CPU && MAY_RACE) || *level < filled[k]) *level = max(*level, filled[k]);
  }
}

kernel void fill_basins(global level_t* levels, global int* links, global const int* passes,
                        global const int* targets, global const uchar* is_open, flood_t layout) {
  if (has_work(is_open, &layout)) fill_chunk(levels, links, passes, targets, own_chunk(&layout));
}
