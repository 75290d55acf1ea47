// Spreads rows of bits within a mask, breadth first. The queues hold the words that have fresh
// bits, so the work goes by what changes. Macro: MAX_RANK.
#include <ndcl/ops/measure/frontier.cl>
#include <ndcl/ops/measure/racing.cl>

#include <ndcl/engines/border.cl>

// The lengths are those of the long axes, with words on the first.
typedef struct {
  long length, all_words, moves, rank, lengths[MAX_RANK];
  // If rounds are not counted, a visit goes on through up to `ahead` further words, and fills each.
  // These `shifts` lead from a word to itself.
  long ahead, upward, downward;
} spreading_t;

// The places of the footprint that take a word to the same two neighbouring words. `shifts` has a
// bit for each.
typedef struct {
  long offset, shifts, steps[MAX_RANK];
} move_t;

struct search {
  // What the mask has and is not yet set, and the fresh bits of even and odd rounds.
  global uint *open, *fresh;
  global const move_t* moves;
  const spreading_t* layout;
};

typedef struct {
  int word;
  uint bits;
} fresh_t;

INLINE ulong shifted(ulong bits, uint shifts) {
  ulong all = 0;
  ROLLED for (; shifts != 0; shifts &= shifts - 1) all |= bits * (shifts & -shifts);
  return all;
}

// Gives those of the bits that were still open.
INLINE uint close_bits(global uint* open, uint bits, visitor_t visitor) {
  if ((bits &= RACING_READ(open)) == 0) return 0;
  if (!visitor.is_alone) return bits & atomic_and(open, ~bits);
  *open ^= bits;
  return bits;
}

INLINE void queue_bits(const struct search* search, fresh_t own, visitor_t visitor, queue_t* next) {
  global uint* const fresh = search->fresh + 2L * own.word + 1 - visitor.round % 2;
  if ((visitor.is_alone ? *fresh : atomic_or(fresh, own.bits)) == 0) push(next, own.word);
  if (visitor.is_alone) *fresh |= own.bits;
}

INLINE uint fill_word(const struct search* search, fresh_t own, visitor_t visitor) {
  const uint open = RACING_READ(search->open + own.word);
  uint filled = 0;
  ROLLED for (uint bits = own.bits; bits != 0; filled |= bits) {
    bits = (shifted(bits, search->layout->upward) | shifted(bits, search->layout->downward) >> 32) &
           open & ~filled;
  }
  return own.bits | close_bits(search->open + own.word, filled, visitor);
}

// Makes each move once. If it `goes_on`, it gives one of the words that it has reached, and does
// not queue that.
INLINE fresh_t spread_word(const struct search* search, fresh_t own, bool goes_on,
                           visitor_t visitor, queue_t* next) {
  const spreading_t* const layout = search->layout;
  index_t places[MAX_RANK], rest = own.word;
  UNROLL for (int axis = 0; axis < MAX_RANK; ++axis) places[axis] =
      axis + 1 < layout->rank ? next_digit(&rest, layout->lengths[axis]) : rest;
  fresh_t kept = {0, 0};
  ROLLED for (global const move_t* move = search->moves; move < search->moves + layout->moves;
              ++move) {
#define IS_INSIDE(axis, more) \
  ((ulong)(places[axis] + move->steps[axis] + more) < layout->lengths[axis])
    bool is_inside = true;
    UNROLL for (int axis = 1; axis < MAX_RANK; ++axis) {
      if (axis >= layout->rank) break;
      is_inside &= IS_INSIDE(axis, 0);
    }
    if (!is_inside) continue;
    ulong moved = shifted(own.bits, move->shifts);
    UNROLL for (int part = 0; part < 2; ++part, moved >>= 32) {
      if ((uint)moved == 0 || !IS_INSIDE(0, part)) continue;
      const int word = own.word + move->offset + part;
      const fresh_t reached = {word, close_bits(search->open + word, moved, visitor)};
      if (reached.bits == 0) continue;
      if (goes_on && kept.bits == 0) {
        kept = reached;
      } else {
        queue_bits(search, reached, visitor, next);
      }
    }
  }
  return kept;
}

INLINE void visit(const struct search* search, int word, visitor_t visitor, queue_t* next) {
  global uint* const fresh = search->fresh + 2L * word + visitor.round % 2;
  fresh_t own = {word, *fresh};
  *fresh = 0;
  ROLLED for (int left = search->layout->ahead; own.bits != 0; --left) {
    if (search->layout->ahead > 0) own.bits = fill_word(search, own, visitor);
    own = spread_word(search, own, left > 0, visitor, next);
  }
}

// A CPU's item takes 1024 words, since it gathers what it queues.
kernel void queue_seeds(global const uint* restrict seeds, global const uint* restrict mask,
                        global uint* restrict open, global uint2* restrict fresh,
                        global int* entries, global frontier_t* frontier, spreading_t layout) {
  queue_t queue;
  open_queue(&queue, entries, frontier, 0);
  const long count = IS_CPU ? 1024 : 1, first = get_global_id(0) * count;
  ROLLED for (long word = first; word < min(first + count, layout.all_words); ++word) {
    open[word] = mask[word] & ~seeds[word];
    fresh[word] = (uint2)(seeds[word], 0);
    if (seeds[word] != 0) push(&queue, word);
  }
  flush(&queue);
}

kernel void spread_bits(global uint* open, global uint* fresh, global const move_t* moves,
                        global int* even, global int* odd, global frontier_t* frontier,
                        rounds_t rounds, spreading_t layout) {
  const struct search search = {open, fresh, moves, &layout};
  take_rounds(&search, even, odd, frontier, rounds);
}

// A CPU's item takes a word, and a GPU's a bit.
kernel void write_reached(global const uint* restrict seeds, global const uint* restrict mask,
                          global const uint* restrict open, global uchar* restrict result,
                          spreading_t layout) {
  const long word = get_global_id(0) / (IS_CPU ? 1 : 32);
  if (word >= layout.all_words) return;
  const uint bits = seeds[word] | (mask[word] & ~open[word]);
  index_t row = word;
  const index_t x = 32 * next_digit(&row, layout.lengths[0]);
  const int first = IS_CPU ? 0 : get_global_id(0) % 32;
  const int end = min(layout.length - x, IS_CPU ? 32L : first + 1L);
  for (int bit = first; bit < end; ++bit) result[row * layout.length + x + bit] = bits >> bit & 1;
}
