// A radix sort of long rows on a GPU, by 8 bits of the keys in a round (Adinets and Merrill, 2022).
// One trip counts the digits of all rounds. In a round each work group moves a tile, and learns
// from the tallies of the earlier tiles where to. The first round reads values and the last writes
// results. Macros: GROUP, the items of a group; RUN, the records that each has of a tile; VOTES,
// if the warps are NVIDIA's; and those of sort_key.cl.
#include <ndcl/core/group_scan.cl>
#include <ndcl/engines/sort_key.cl>

#define DIGITS 256
#define ROUNDS (int)sizeof(BITS)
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

typedef struct {
  long length, rows, tiles;
  ulong flip;
  int number;
  // How often an item asks for a tally before it counts that tile itself.
  int patience;
} round_t;

// The notes start as zeros. Each line has a number for each digit: first how many tiles each round
// has handed out, then where the digits start in each row and round, and then each tile's tallies,
// in two tables that the rounds take in turn.
INLINE global uint* starts_in(global uint* notes, long row, int number) {
  return notes + (1 + row * ROUNDS + number) * DIGITS;
}

INLINE global uint* tallies_in(global uint* notes, long row, int number, const round_t* round) {
  return starts_in(notes, round->rows, 0) + (2 * row + number % 2) * round->tiles * DIGITS;
}

// A record with a place has its key, and one without is its value.
INLINE KEY key_in(record_t record, const round_t* round) {
  return GIVES_ORDER ? FIRST_OF(record) : key_of(FIRST_OF(record), round->flip);
}

INLINE int digit_of(record_t record, const round_t* round) {
  return (key_in(record, round) >> 8 * round->number) % DIGITS;
}

// So many records, a warp apart, from that place of a row on. Beyond its end they have the last
// digit.
INLINE void read_records(record_t* records, int count, global const uchar* from, long row,
                         long place, const round_t* round) {
#define EACH_READ UNROLL_FOR_REGISTERS for (int j = 0; j < count; ++j)
  const long index = row * round->length + place;
  const int left = min(round->length - place, (long)TILE);
  const record_t last = RECORD(GIVES_ORDER || IS_FLOATING ? (KEY)-1 : ~round->flip, 0);
  if (GIVES_ORDER && round->number == 0) {
    global const BITS* const values = (global const BITS*)from + index;
    EACH_READ records[j] = RECORD(j * WARP < left ? values[j * WARP] : 0, 0);
    EACH_READ {
      const KEY key = key_of(FIRST_OF(records[j]), round->flip);
      records[j] = j * WARP < left ? RECORD(key, place + j * WARP) : last;
    }
  } else {
    global const record_t* const own = (global const record_t*)from + index;
    EACH_READ records[j] = j * WARP < left ? own[j * WARP] : last;
  }
}

// A warp has a stretch of the tile, and its items take turns along that.
INLINE long first_place_in(long tile) {
  const int item = get_local_id(0);
  return tile * TILE + (item / WARP * WARP * RUN + item % WARP);
}

#define PLUS(a, b) ((a) + (b))
GROUP_SCAN(scan_group, uint, PLUS)

// The sum of the numbers of all digits below the item's own.
INLINE uint sum_below(const uint* numbers, local uint* shared) {
  const int item = get_local_id(0);
  uint sum = 0, all;
  EACH_OWN_DIGIT sum += numbers[k];
  return scan_group(sum, 0, &all, shared);
}

// The grid is rows x the groups that share one, as PoCL 5 miscompiles finding both by a division.
// What fills up a row's last tile may be counted too, but comes after all else.
kernel void count_digits(global const uchar* restrict values, global uint* notes, round_t round) {
  local uint counts[ROUNDS][DIGITS], shared[2 * GROUP];
#define EACH_ROUND(loop) loop for (int number = 0; number < ROUNDS; ++number)
  const int item = get_local_id(0);
  const long row = get_group_id(0);
  EACH_ROUND(ROLLED) EACH_OWN_DIGIT counts[number][digit] = 0;
  MEET;
  ROLLED for (long place = first_place_in(get_group_id(1)); place < round.length;
              place += get_num_groups(1) * TILE) {
    record_t records[RUN];
    read_records(records, RUN, values, row, place, &round);
    EACH_OF_RUN {
      const KEY key = key_in(records[j], &round);
      EACH_ROUND(UNROLL) atomic_inc(counts[number] + (key >> 8 * number) % DIGITS);
    }
  }
  MEET;
  EACH_ROUND(ROLLED) {
    uint own[OWN_DIGITS];
    EACH_OWN_DIGIT own[k] = counts[number][digit];
    uint start = sum_below(own, shared);
    EACH_OWN_DIGIT atomic_add(starts_in(notes, row, number) + digit, start), start += own[k];
  }
}

// A tally is 0 until it is known. Then it is 1 more than the count of a digit in its tile, and
// later RUNNING more than the count in that and all before.
#define RUNNING (TILE + 2)
// Tallies that an item asks for at once.
#define LOOKS 4

#if VOTES
#define PEEK(tally) (*(volatile global uint*)(tally))
#define POST(tally, value) (*(volatile global uint*)(tally) = (value))
#else
#define PEEK(tally) atomic_or(tally, 0)
#define POST(tally, value) atomic_xchg(tally, value)
#endif

INLINE uint count_in_tile(int digit, global const uchar* from, long row, long tile,
                          const round_t* round) {
  uint count = 0;
  ROLLED for (int i = 0; i < TILE; ++i) {
    record_t record;
    read_records(&record, 1, from, row, tile * TILE + i, round);
    count += digit_of(record, round) == digit;
  }
  return count;
}

// OpenCL does not promise that another group goes on while this one waits, so no wait is needed for
// the result: an item that runs out of patience counts the tile itself. Inlined, that loop gives
// wrong counts on PoCL 3.1 unless all items take it.
OUTLINED uint count_before_tile(int digit, global uint* tallies, global const uchar* from, long row,
                                int tile, const round_t* round) {
#define EACH_LOOK UNROLL_FOR_REGISTERS for (int i = 0; i < LOOKS; ++i)
  uint sum = 0;
  for (int tries = 0; tile > 0;) {
    global uint* const nearest = tallies + (tile - 1L) * DIGITS + digit;
    uint seen[LOOKS];
    EACH_LOOK seen[i] = i < tile ? PEEK(nearest - i * DIGITS) : 0;
    if (++tries > round->patience) seen[0] = 1 + count_in_tile(digit, from, row, tile - 1, round);
    bool goes_on = true;
    EACH_LOOK {
      goes_on &= seen[i] > 0 && tile > 0;
      if (!goes_on) continue;
      sum += seen[i] - (seen[i] < RUNNING ? 1 : RUNNING);
      tile = seen[i] < RUNNING ? tile - 1 : 0, tries = 0;
    }
  }
  return sum;
}

// NVIDIA's warps can vote, and wait for each other alone.
#if VOTES
#define WARP_MEET __asm__ volatile("bar.warp.sync -1;" ::: "memory")
#define COUNTED slots
typedef uint slot_t;
#else
#define WARP_MEET MEET
// The voters' table counts first, so that the slots need no atomics and take half the room.
#define COUNTED voters
typedef ushort slot_t;
#endif

// Each item of a warp takes the next slot for its digit, in the items' order. `voters` has 0 for
// each digit.
INLINE uint take_slot(int digit, local slot_t* next, local uint* voters) {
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
  const uint slot = next[digit] + popcount(alike & (lane - 1));
  WARP_MEET;
  if (alike / 2 < lane) {
    next[digit] = slot + 1;
    if (!VOTES) voters[digit] = 0;
  }
  WARP_MEET;
  return slot;
}

// Tiles are sorted in local memory first, so that neighbouring items write to neighbouring places.
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void sort_by_digit(
    global const uchar* restrict from, global uchar* restrict to, global uint* notes,
    round_t round) {
  local record_t sorted[TILE];
  // Where in the tile a warp's records with a digit go. COUNTED first has how many there are.
  local slot_t slots[WARPS][DIGITS];
  local uint voters[WARPS][VOTES ? 1 : DIGITS];
  // From a slot of the tile to a place in the row.
  local uint moves[DIGITS], shared[2 * GROUP];
  const int item = get_local_id(0), warp = item / WARP;
  // In whatever order groups start, those of the earlier tiles then have.
  if (item == 0) shared[0] = atomic_inc(notes + round.number);
  EACH_OWN_DIGIT EACH_WARP COUNTED[w][digit] = 0;
  MEET;
  const uint row = shared[0] / (uint)round.tiles, tile = shared[0] % (uint)round.tiles;
  record_t records[RUN];
  read_records(records, RUN, from, row, first_place_in(tile), &round);
  EACH_OF_RUN atomic_inc(COUNTED[warp] + digit_of(records[j], &round));
  MEET;

  global uint* const tallies = tallies_in(notes, row, round.number, &round);
  const long own = (long)tile * DIGITS;
  uint counts[OWN_DIGITS];
  EACH_OWN_DIGIT {
    counts[k] = 0;
    EACH_WARP counts[k] += COUNTED[w][digit];
    POST(tallies + own + digit, 1 + counts[k]);
    tallies_in(notes, row, round.number + 1, &round)[own + digit] = 0;
  }
  uint slot = sum_below(counts, shared);
  EACH_OWN_DIGIT {
    moves[digit] = starts_in(notes, row, round.number)[digit] - slot;
    EACH_WARP {
      const uint count = COUNTED[w][digit];
      slots[w][digit] = slot;
      slot += count;
      if (!VOTES) voters[w][digit] = 0;
    }
  }
  MEET;
  EACH_OF_RUN {
    sorted[take_slot(digit_of(records[j], &round), slots[warp], voters[warp])] = records[j];
  }
  EACH_OWN_DIGIT {
    const uint before = count_before_tile(digit, tallies, from, row, tile, &round);
    moves[digit] += before;
    if (before + counts[k] <= UINT_MAX - RUNNING)
      POST(tallies + own + digit, RUNNING + before + counts[k]);
  }
  MEET;

  const long first = row * round.length;
  const int count = min((long)TILE, round.length - (long)tile * TILE);
  const bool gives_places = GIVES_ORDER && round.number == ROUNDS - 1;
  EACH_OF_RUN {
    const int slot = j * GROUP + item;
    const record_t record = sorted[slot];
    const uint place = moves[digit_of(record, &round)] + slot;
#if GIVES_ORDER
    if (slot < count && gives_places) ((global long*)to + first)[place] = record.y;
#endif
    if (slot < count && !gives_places) ((global record_t*)to + first)[place] = record;
  }
}

kernel void clear_notes(global uint4* notes, ulong vectors) {
  if (get_global_id(0) < vectors) notes[get_global_id(0)] = 0;
}
