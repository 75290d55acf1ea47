// Counts each element's steps from where the flood rose to its level: breadth first, in all lakes
// and plateaus at once.
#pragma once
#include <ndcl/ops/measure/flood_arrays.cl>
#include <ndcl/ops/measure/frontier.cl>

#define UNCOUNTED UINT_MAX

OUTLINED bool mark_chunk(global const level_t* levels, global const int* links, global uint* steps,
                         int first, const flood_t* layout, global const neighbour_t* neighbours) {
  least_t least;
  if (!find_least(&least, levels + first, 0, BY_LEVEL, layout, neighbours)) return false;
  int has_flats = 0;
  FOR_EACH_OF_CHUNK {
    const long i = first + k * GAP;
    const bool is_flat =
        (least.levels[k] >= levels[i]) & (levels[i] != BARRED) & !IS_MARKER(links[i]);
    if (i < layout->end) steps[i] = is_flat ? UNCOUNTED : 0;
    has_flats |= is_flat;
  }
  return has_flats;
}

// Markers have no steps, and nor has an element with a lower neighbour.
kernel void mark_flats(global const level_t* restrict levels, global const int* restrict links,
                       global uint* restrict steps, global uchar* restrict is_open, flood_t layout,
                       global const neighbour_t* restrict neighbours) {
  if (get_global_id(0) >= layout.chunks) return;
  is_open[get_global_id(0)] =
      mark_chunk(levels, links, steps, own_chunk(&layout), &layout, neighbours);
}

// Without faces, the search must start from those with one step alone.
OUTLINED void queue_chunk(global const level_t* levels, global uint* steps, queue_t* queue,
                          int first, const flood_t* layout, global const neighbour_t* neighbours) {
  least_t least;
  if (!find_least(&least, levels + first, steps + first, BY_RACING_STEPS, layout, neighbours))
    return;
  const uint most = layout->face > 0 ? UNCOUNTED - 1 : 0;
  FOR_EACH_OF_CHUNK {
    const int i = first + k * GAP;
    if ((least.steps[k] > most) | (levels[i] == BARRED) | (RACING_READ(steps + i) != UNCOUNTED))
      continue;
    RACING_WRITE(steps + i, least.steps[k] + 1);
    push(queue, i);
  }
  flush(queue);
}

kernel void queue_shores(global const level_t* restrict levels, global uint* steps,
                         global int* entries, global const uchar* is_open,
                         global frontier_t* frontier, flood_t layout,
                         global const neighbour_t* restrict neighbours) {
  if (!has_work(is_open, &layout)) return;
  queue_t queue;
  open_queue(&queue, entries, frontier, 0);
  queue_chunk(levels, steps, &queue, own_chunk(&layout), &layout, neighbours);
}

struct search {
  global const level_t* levels;
  global uint* steps;
  global int* links;
  global const neighbour_t* neighbours;
  int count, first, end;
  bool has_faces;
};

// Faces bring steps of their own, and an element may then be lowered again. Its link notes the
// round, which keeps it from being queued twice in one.
INLINE void visit(const struct search* search, int i, visitor_t visitor, queue_t* next) {
  global uint* const steps = search->steps;
  const level_t level = search->levels[i];
  const uint own = RACING_READ(steps + i) + 1;
  ROLLED for (int n = visitor.sharer; n < search->count; n += visitor.sharers) {
    const int other = i + (int)search->neighbours[n].offset;
    const bool is_nearer = (search->levels[other] == level) & (RACING_READ(steps + other) > own);
    if (!is_nearer || other < search->first || other >= search->end) continue;
    if (visitor.is_alone) {
      steps[other] = own;
    } else if (atomic_min(steps + other, own) <= own) {
      continue;
    }
    if (!search->has_faces || atomic_xchg(search->links + other, visitor.round) != visitor.round)
      push(next, other);
  }
}

kernel void count_steps(global const level_t* levels, global uint* steps, global int* links,
                        global int* even, global int* odd, global frontier_t* frontier,
                        rounds_t rounds, flood_t layout, global const neighbour_t* neighbours) {
  const struct search search = {
      levels,       steps,      links,          neighbours, layout.neighbours,
      layout.first, layout.end, layout.face > 0};
  take_rounds(&search, even, odd, frontier, rounds);
}
