// A breadth-first search, in which each round takes the queue that the last one has left. See
// Frontier. Whoever includes this defines `struct search` and `visit`.
#pragma once
#include <ndcl/core/prelude.cl>

typedef struct {
  int round;
  // Of the queue of each round, in turn.
  int lengths[3];
} frontier_t;

// From `first` until before `end`, as long as the queue has at most `most` entries. Only a single
// work group can take more than one. On a GPU, `sharers` items visit an entry together.
typedef struct {
  int first, end, most, sharers;
} rounds_t;

// Cores would contend for the queue's length, so each gathers a few entries first.
#define GATHERED (IS_CPU ? 256 : 1)
typedef struct {
  global int* entries;
  volatile global int* length;
  int count;
  int gathered[GATHERED];
} queue_t;

INLINE void open_queue(queue_t* queue, global int* entries, volatile global frontier_t* frontier,
                       int round) {
  queue->entries = entries, queue->length = frontier->lengths + round % 3, queue->count = 0;
}

INLINE void flush(queue_t* queue) {
  if (!IS_CPU || queue->count == 0) return;
  global int* const end = queue->entries + atomic_add(queue->length, queue->count);
  ROLLED for (int i = 0; i < queue->count; ++i) end[i] = queue->gathered[i];
  queue->count = 0;
}

INLINE void push(queue_t* queue, int entry) {
  if (IS_CPU) {
    queue->gathered[queue->count++] = entry;
    if (queue->count == GATHERED) flush(queue);
  } else {
    queue->entries[atomic_inc(queue->length)] = entry;
  }
}

// Who is visiting. One that is alone needs no atomics.
typedef struct {
  int round, sharer, sharers;
  bool is_alone;
} visitor_t;

struct search;
INLINE void visit(const struct search* search, int entry, visitor_t visitor, queue_t* next);

OUTLINED void take_round(const struct search* search, global const int* entries, long length,
                         queue_t* next, int round, uint sharers, uint item, uint items) {
  const visitor_t visitor = {round, IS_CPU ? 0 : item % sharers, IS_CPU ? 1 : sharers,
                             IS_CPU && items == 1};
  const uint stride = IS_CPU ? 1 : items / sharers, part = IS_CPU ? (uint)length / items + 1 : 0;
  const uint start = IS_CPU ? item * part : item / sharers;
  const uint stop = IS_CPU ? min(start + part, (uint)length) : start < stride ? length : 0;
  ROLLED for (uint i = start; i < stop; i += stride) visit(search, entries[i], visitor, next);
  flush(next);
}

INLINE void take_rounds(const struct search* search, global int* even, global int* odd,
                        volatile global frontier_t* frontier, rounds_t rounds) {
  int round = rounds.first, length = frontier->lengths[round % 3];
  do {
    queue_t next;
    open_queue(&next, round & 1 ? even : odd, frontier, round + 1);
    if (get_global_id(0) == 0) frontier->lengths[(round + 2) % 3] = 0, frontier->round = round + 1;
    take_round(search, round & 1 ? odd : even, length, &next, round, rounds.sharers,
               get_global_id(0), get_global_size(0));
#if !IS_CPU
    barrier(CLK_GLOBAL_MEM_FENCE);
#endif
    length = ++round < rounds.end ? *next.length : 0;
  } while (length > 0 && length <= rounds.most);
}
