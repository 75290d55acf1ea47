// A radix sort of long rows on a GPU, by 8 bits of the keys in a round. A work group takes a part
// of a row, and none waits for another. The first round reads values and the last writes results.
// Macros: GROUP, the items of a group; RUN, the records that each has of a tile; and those of
// sort_key.cl.
#include <ndcl/core/group_scan.cl>
#include <ndcl/engines/sort_key.cl>

#define DIGITS 256
#define TILE (GROUP * RUN)
// Items that rank their records together.
#define WARP MINIMUM(GROUP, 32)
#define WARPS (GROUP / WARP)
#define OWN_DIGITS (DIGITS / GROUP)

#define EACH_OWN_DIGIT \
  UNROLL_FOR_REGISTERS for (int k = 0, digit = item * OWN_DIGITS; k < OWN_DIGITS; ++k, ++digit)
#define EACH_WARP UNROLL_FOR_REGISTERS for (int w = 0; w < WARPS; ++w)
#define EACH_OF_RUN UNROLL_FOR_REGISTERS for (int j = 0; j < RUN; ++j)
#define MEET barrier(CLK_LOCAL_MEM_FENCE)
#if HAS_MANY_REGISTERS
#define LOOP_OF_LOADS LOOP_HINT(unroll 16)
#else
#define LOOP_OF_LOADS ROLLED
#endif

typedef struct {
  long length, parts, part_length;
  ulong flip;
  // With few parts, each adds up the counts of all. With few records, a round also counts them for
  // the next, in a table for each round. Either saves a launch.
  int has_few_parts, counts_ahead;
  int shift, is_last;
} round_t;

typedef struct {
  long row, number, first, end;
} part_t;

INLINE part_t own_part(const round_t* round) {
  const uint group = get_group_id(0), parts = round->parts;
  const long row = group / parts, number = group % parts;
  return (part_t){row, number, number * round->part_length,
                  min(round->length, (number + 1) * round->part_length)};
}

// The counts of a row, so many rounds ahead: digits x parts if those are few, and else parts x
// digits with their totals after them.
INLINE global uint* table_of(global uint* counts, long row, int ahead, const round_t* round) {
  const long table = round->counts_ahead ? row * sizeof(BITS) + round->shift / 8 + ahead : row;
  return counts + table * DIGITS * (round->parts + 1);
}

INLINE long count_at(int digit, long part, const round_t* round) {
  return round->has_few_parts ? part * DIGITS + digit : digit * round->parts + part;
}

// A record with a place has its key, and one without is its value.
INLINE KEY digits_from(record_t record, const round_t* round) {
  return (GIVES_ORDER ? FIRST_OF(record) : key_of(FIRST_OF(record), round->flip)) >> round->shift;
}

INLINE int digit_of(record_t record, const round_t* round) {
  return digits_from(record, round) % DIGITS;
}

// A warp has a stretch of the tile, and its items take turns along that. Beyond `count`, the
// records have the last digit.
INLINE void read_tile(record_t* records, global const uchar* from, long first, int count,
                      const part_t* part, const round_t* round) {
  const int item = get_local_id(0), slot = item / WARP * WARP * RUN + item % WARP;
  const long index = part->row * round->length + first + slot;
  const record_t last = RECORD(GIVES_ORDER || IS_FLOATING ? (KEY)-1 : ~round->flip, 0);
  if (GIVES_ORDER && round->shift == 0) {
    global const BITS* const values = (global const BITS*)from + index;
    EACH_OF_RUN records[j] = RECORD(j * WARP < count - slot ? values[j * WARP] : 0, 0);
    EACH_OF_RUN {
      const KEY key = key_of(FIRST_OF(records[j]), round->flip);
      records[j] = j * WARP < count - slot ? RECORD(key, first + slot + j * WARP) : last;
    }
  } else {
    global const record_t* const own = (global const record_t*)from + index;
    EACH_OF_RUN records[j] = j * WARP < count - slot ? own[j * WARP] : last;
  }
}

kernel void count_digits(global const uchar* restrict from, global uint* restrict counts,
                         round_t round) {
  local uint own[DIGITS];
  const part_t part = own_part(&round);
  const int item = get_local_id(0);
  EACH_OWN_DIGIT own[digit] = 0;
  MEET;
  ROLLED for (long first = part.first; first < part.end; first += TILE) {
    record_t records[RUN];
    read_tile(records, from, first, min((long)TILE, part.end - first), &part, &round);
    EACH_OF_RUN atomic_inc(own + digit_of(records[j], &round));
  }
  MEET;
  // What fills up the last tile has been counted too, but comes after all else.
  ROLLED for (int ahead = 0; ahead < (round.counts_ahead ? sizeof(BITS) : 1); ++ahead) {
    global uint* const table = table_of(counts, part.row, ahead, &round);
    EACH_OWN_DIGIT table[count_at(digit, part.number, &round)] = ahead == 0 ? own[digit] : 0;
  }
}

#define PLUS(a, b) ((a) + (b))
GROUP_SCAN(scan_group, uint, PLUS)

// A group replaces the counts of one digit by their sums over the earlier parts.
kernel void sum_counts(global uint* counts, round_t round) {
  local uint shared[2 * GROUP];
  const int digit = get_group_id(0) % DIGITS, share = (round.parts + GROUP - 1) / GROUP;
  global uint* const table = table_of(counts, get_group_id(0) / DIGITS, 0, &round);
  global uint* const own = table + digit * round.parts;
  const int first = get_local_id(0) * share, end = min(first + share, (int)round.parts);
  uint sum = 0, all;
  LOOP_OF_LOADS for (int i = first; i < end; ++i) sum += own[i];
  sum = scan_group(sum, 0, &all, shared);
  LOOP_OF_LOADS for (int i = first; i < end; ++i) sum += own[i], own[i] = sum - own[i];
  if (first == 0) table[DIGITS * round.parts + digit] = all;
}

// Replaces the item's numbers, one for each of its digits, by the sums for all lower digits.
INLINE void sum_lower_digits(uint* numbers, local uint* shared) {
  const int item = get_local_id(0);
  uint sum = 0, all;
  EACH_OWN_DIGIT sum += numbers[k];
  sum = scan_group(sum, 0, &all, shared);
  EACH_OWN_DIGIT sum += numbers[k], numbers[k] = sum - numbers[k];
}

// Where the part's first record with each of the item's digits goes.
INLINE void find_starts(uint* starts, global const uint* table, int part, const round_t* round,
                        local uint* shared) {
  const int item = get_local_id(0), parts = round->parts;
  uint earlier[OWN_DIGITS];
  EACH_OWN_DIGIT {
    starts[k] = round->has_few_parts ? 0 : table[DIGITS * round->parts + digit];
    earlier[k] = round->has_few_parts ? 0 : table[count_at(digit, part, round)];
    LOOP_OF_LOADS for (int other = 0; other < (round->has_few_parts ? parts : 0); ++other) {
      const uint count = table[other * DIGITS + digit];
      starts[k] += count, earlier[k] += other < part ? count : 0;
    }
  }
  sum_lower_digits(starts, shared);
  EACH_OWN_DIGIT starts[k] += earlier[k];
}

// NVIDIA's warps can vote, and wait for each other alone.
#if defined(__NV_CL_C_VERSION) && WARP == 32
#define VOTES 1
#define WARP_MEET __asm__ volatile("bar.warp.sync -1;" ::: "memory")
#else
#define VOTES 0
#define WARP_MEET MEET
#endif

// Counts the warp's records by their digits, one of each item, and gives the count before the
// item's own. `voters` has 0 for each digit.
INLINE uint rank_in_warp(int digit, local uint* counts, local uint* voters) {
  const uint lane = 1U << get_local_id(0) % WARP;
#if VOTES
  uint alike = -1;
  UNROLL for (int bit = 1; bit < DIGITS; bit *= 2) {
    uint same;
    __asm__ volatile(
        "{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, -1; "
        "@!p not.b32 %0, %0; }"
        : "=r"(same)
        : "r"(digit & bit));
    alike &= same;
  }
#else
  atomic_or(voters + digit, lane);
  WARP_MEET;
  const uint alike = voters[digit];
#endif
  const uint rank = counts[digit] + popcount(alike & (lane - 1));
  WARP_MEET;
  if (alike / 2 < lane) {
    counts[digit] = rank + 1;
    if (!VOTES) voters[digit] = 0;
  }
  WARP_MEET;
  return rank;
}

// Tiles are sorted in local memory first, so that neighbouring items write to neighbouring places.
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void sort_by_digit(
    global const uchar* restrict from, global uchar* restrict to, global uint* counts,
    round_t round) {
  local union {
    record_t records[TILE];
    uint voters[WARPS][DIGITS];
  } tile;
  // First how many records each warp has with a digit, and then where in the tile they go.
  local uint slots[WARPS][DIGITS];
  // From a slot of the tile to a place in the row.
  local uint moves[DIGITS], shared[2 * GROUP];
  const part_t part = own_part(&round);
  const int item = get_local_id(0), warp = item / WARP;
  uint next[OWN_DIGITS];
  find_starts(next, table_of(counts, part.row, 0, &round), part.number, &round, shared);

  ROLLED for (long first = part.first; first < part.end; first += TILE) {
    const int count = min((long)TILE, part.end - first);
    record_t records[RUN];
    read_tile(records, from, first, count, &part, &round);
    if (!VOTES) MEET;
    UNROLL_FOR_REGISTERS for (int digit = 0; digit < DIGITS; digit += WARP) {
      slots[warp][digit + item % WARP] = 0;
      if (!VOTES) tile.voters[warp][digit + item % WARP] = 0;
    }
    WARP_MEET;
    uint ranks[RUN];
    EACH_OF_RUN {
      const int digit = digit_of(records[j], &round);
      ranks[j] = rank_in_warp(digit, slots[warp], tile.voters[warp]) * DIGITS + digit;
    }
    MEET;

    uint starts[OWN_DIGITS];
    EACH_OWN_DIGIT {
      starts[k] = 0;
      EACH_WARP starts[k] += slots[w][digit];
    }
    sum_lower_digits(starts, shared);
    EACH_OWN_DIGIT {
      uint slot = starts[k];
      moves[digit] = next[k] - slot;
      EACH_WARP slot += slots[w][digit], slots[w][digit] = slot - slots[w][digit];
      next[k] += slot - starts[k];
    }
    MEET;
    EACH_OF_RUN tile.records[slots[warp][ranks[j] % DIGITS] + ranks[j] / DIGITS] = records[j];
    MEET;

    const long row = part.row * round.length;
    EACH_OF_RUN {
      const int slot = j * GROUP + item;
      const record_t record = tile.records[slot];
      const uint place = moves[digit_of(record, &round)] + slot;
#if GIVES_ORDER
      if (slot < count && round.is_last) ((global long*)to + row)[place] = record.y;
#endif
      if (slot < count && !(GIVES_ORDER && round.is_last))
        ((global record_t*)to + row)[place] = record;
    }
    global uint* const ahead = table_of(counts, part.row, 1, &round);
    ROLLED for (int slot = item; round.counts_ahead && !round.is_last && slot < count;
                slot += GROUP) {
      const KEY digits = digits_from(tile.records[slot], &round);
      const uint number = (moves[digits % DIGITS] + slot) / (uint)round.part_length;
      atomic_inc(ahead + number * DIGITS + digits / DIGITS % DIGITS);
    }
  }
}
