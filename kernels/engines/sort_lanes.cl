// Sorts short lines on a CPU by a bitonic network, with a line in each vector lane. Macros: SLOTS,
// the longest line; LANES; SIGNED_KEY, which a CPU compares sooner; and those of sort_key.cl.
#include <ndcl/engines/sort_code.cl>

typedef VECTOR_OF(SIGNED_KEY, LANES) keys_t;

// Equal keys go by their places, which makes it stable.
typedef struct {
  keys_t key;
#if GIVES_ORDER
  keys_t place;
#endif
} slot_t;

typedef union {
  slot_t all;
  KEY each[1 + GIVES_ORDER][LANES];
} lanes_t;

#define EACH_LANE UNROLL for (int lane = 0; lane < LANES; ++lane)
#define UP_TO(count) UNROLL for (int k = 0; k < count; ++k)

INLINE void order(slot_t* low, slot_t* high) {
  const slot_t a = *low, b = *high;
#if GIVES_ORDER
  const keys_t stays = (a.key < b.key) | ((a.key == b.key) & (a.place < b.place));
  low->place = stays ? a.place : b.place, high->place = stays ? b.place : a.place;
#endif
  low->key = a.key < b.key ? a.key : b.key, high->key = a.key < b.key ? b.key : a.key;
}

// The stages of the network on eight slots, which stay in registers. A merge starts with a mirrored
// one, so that every comparison puts the lesser first.
INLINE void stage(slot_t* eight, int reach, bool is_mirrored) {
  UP_TO(8)
  if ((k & reach) == 0) order(eight + k, eight + (k ^ (is_mirrored ? 2 * reach - 1 : reach)));
}

// Three stages, of which the last has the reach `step`.
INLINE void take_stages(lanes_t* slots, int length, int step, bool is_mirrored) {
  ROLLED for (int block = 0; block < length; block += 8 * step) {
    ROLLED for (int i = 0; i < step; ++i) {
      lanes_t* const lower = slots + block + i;
      lanes_t* const upper = slots + block + (is_mirrored ? step - 1 - i : i);
      slot_t eight[8];
      UP_TO(8) eight[k] = (k < 4 ? lower : upper)[k * step].all;
      stage(eight, 4, is_mirrored), stage(eight, 2, false), stage(eight, 1, false);
      UP_TO(8)(k < 4 ? lower : upper)[k * step].all = eight[k];
    }
  }
}

// The slots from `length` to `padded` have the greatest key.
OUTLINED void sort_slots(lanes_t* slots, int length, int padded) {
  ROLLED for (int first = 0; first < length; first += 8) {
    slot_t eight[8];
    UP_TO(8) eight[k] = slots[first + k].all;
    stage(eight, 1, true), stage(eight, 2, true), stage(eight, 1, false);
    UP_TO(8) slots[first + k].all = eight[k];
  }
  ROLLED for (int size = 8; size <= padded; size *= 2) {
    take_stages(slots, length, size / 8, true);
    // A stage that is taken twice changes nothing.
    ROLLED for (int left = size / 8; left > 1; left /= 8)
        take_stages(slots, length, max(left / 8, 1), false);
  }
}

OUTLINED void sort_lines(global const BITS* values, global result_t* results, long first,
                         long inner, int length, int padded, long lines, BITS flip) {
  lanes_t slots[SLOTS];
  // Lanes beyond the end repeat the last line.
  long starts[LANES];
  ROLLED for (int lane = 0; lane < LANES; ++lane) starts[lane] =
      START_OF(min(first + lane, lines - 1));
  const bool are_neighbours = starts[LANES - 1] == starts[0] + LANES - 1 && first + LANES <= lines;

  KEY has_ties = 0;
  ROLLED for (int i = 0; i < length; ++i) {
    global const BITS* const from = values + i * inner;
    if (are_neighbours) {
      PREFETCH(from + starts[0] + 128 / sizeof(BITS));
      EACH_LANE slots[i].each[0][lane] = (from + starts[0])[lane];
    } else {
      EACH_LANE slots[i].each[0][lane] = from[starts[lane]];
    }
  }
  ROLLED for (int i = 0; i < padded; ++i) {
    if (i < length) {
      EACH_LANE has_ties |= may_be_in_broken_tie(slots[i].each[0][lane]);
      EACH_LANE slots[i].each[0][lane] = code_of(slots[i].each[0][lane], flip) ^ SIGN;
    } else {
      slots[i].all.key = SIGN - 1;
    }
    if (GIVES_ORDER) EACH_LANE slots[i].each[GIVES_ORDER][lane] = i;
  }
  sort_slots(slots, length, padded);

  ROLLED for (int i = 0; !GIVES_ORDER && i < length; ++i) EACH_LANE slots[i].each[0][lane] =
      value_of(slots[i].each[0][lane] ^ SIGN, flip);
  ROLLED for (int i = 0; i < length; ++i) {
    global result_t* const to = results + i * inner;
    if (are_neighbours) {
      PREFETCH(to + starts[0] + 128 / sizeof(result_t));
      EACH_LANE(to + starts[0])[lane] = slots[i].each[GIVES_ORDER][lane];
    } else {
      EACH_LANE to[starts[lane]] = slots[i].each[GIVES_ORDER][lane];
    }
  }
#if BREAKS_TIES
  ROLLED for (int lane = 0; has_ties && lane < LANES; ++lane)
      mend_ties(values + starts[lane], results + starts[lane], inner, length, flip);
#endif
}

// An item takes `sharing` lines, which is a multiple of LANES.
kernel void sort_by_network(global const BITS* values, global result_t* results, long inner,
                            int length, int padded, long lines, int sharing, BITS flip) {
  const long first = get_global_id(0) * sharing;
  ROLLED for (long line = first; line < min(first + sharing, lines); line += LANES)
      sort_lines(values, results, line, inner, length, padded, lines, flip);
}
