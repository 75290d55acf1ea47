// Sorts a tile's values in local memory, each with the place that it came from.
#pragma once

#include <ndcl/ops/filter/sort_key.cl>

#if REAL_BITS <= 16 && !IS_CPU
typedef uint entry_t;
#define LOWEST ((real)-1 > 0 ? 0 : -32768)
#define ENTRY(key, place) ((uint)((key)-LOWEST) << 16 | (place))
#define KEY_IN(entry) ((int)((entry) >> 16) + LOWEST)
#define PLACE_IN(entry) ((entry)&NOWHERE)
#define NOWHERE 0xffffu
#define PADDING UINT_MAX
#elif REAL_BITS <= 32
typedef long entry_t;
#define ENTRY(key, place) upsample((int)(key), (uint)(place))
#define KEY_IN(entry) ((int)((entry) >> 32))
#define PLACE_IN(entry) ((uint)(entry))
#define NOWHERE UINT_MAX
#define PADDING LONG_MAX
#else
typedef long2 entry_t;
#define ENTRY(key, place) (long2)(key, place)
#define KEY_IN(entry) (entry).x
#define PLACE_IN(entry) ((uint)(entry).y)
#define NOWHERE UINT_MAX
#define PADDING ENTRY(LAST_KEY, NOWHERE)
#endif

#if IS_CPU

#define SLOT(n) (n)

// By one byte of the keys after another, back and forth between two arrays. The first `count`
// entries are sorted, and the result is where they now are.
OUTLINED local entry_t* sort_entries(local entry_t* from, int count, int room) {
  local entry_t* to = from + room;
  ROLLED for (int n = count; n < room; ++n) to[n] = PADDING;
  // The keys of a narrow unsigned type are not negative.
  const KEY sign = (real)-1 > 0 && sizeof(real) < sizeof(KEY) ? 0 : (KEY)1 << (REAL_BITS - 1);
#define DIGIT(entry, byte) (uchar)((KEY_IN(entry) ^ sign) >> 8 * (byte))
  int starts[sizeof(real)][256] = {{0}};
  ROLLED for (int n = 0; n < count; ++n) {
    UNROLL for (int byte = 0; byte < sizeof(real); ++byte)++ starts[byte][DIGIT(from[n], byte)];
  }
  ROLLED for (int byte = 0; byte < sizeof(real); ++byte) {
    int* const start = starts[byte];
    if (start[DIGIT(from[0], byte)] == count) continue;
    ROLLED for (int digit = 0, total = 0; digit < 256; ++digit) {
      total += start[digit];
      start[digit] = total - start[digit];
    }
    ROLLED for (int n = 0; n < count; ++n) {
      const entry_t entry = from[n];
      to[start[DIGIT(entry, byte)]++] = entry;
    }
    local entry_t* const sorted = to;
    to = from;
    from = sorted;
  }
  return from;
}

#else

// A slot left out after every 32 spreads an item's neighbouring entries over the banks.
#define SLOT(n) ((n) + (n) / 32)

INLINE void order(entry_t* low, entry_t* high) {
  const entry_t a = *low, b = *high;
#if REAL_BITS <= 32
  *low = min(a, b);
  *high = max(a, b);
#else
  *low = KEY_IN(a) <= KEY_IN(b) ? a : b;
  *high = KEY_IN(a) <= KEY_IN(b) ? b : a;
#endif
}

// Takes three steps of a bitonic merge at once, from the one that compares entries 2^top apart. A
// merge's first step compares its two halves from the middle outwards, so that all runs rise.
OUTLINED void merge_steps(local entry_t* entries, uint room, int top, bool is_first) {
  const int shift = max(top - 2, 0);
  const int highest = top - shift;
  const uint below = (1 << shift) - 1;
  ROLLED for (uint n = get_local_id(0); n < room / 8; n += get_local_size(0)) {
    const uint first = (n >> shift << (shift + 3)) + (n & below);
    const uint mirrored = is_first ? first ^ below : first;
#define OWN(i) entries[SLOT(((i) < 4 ? first : mirrored) + ((i) << shift))]
    entry_t own[8];
    UNROLL for (int i = 0; i < 8; ++i) own[i] = OWN(i);
    UNROLL for (int step = 2; step >= 0; --step) {
      const int distance = 1 << step;
      if (step == highest && is_first) {
        UNROLL for (int i = 0; i < 8; ++i) {
          if ((i & distance) == 0) order(own + i, own + (i ^ (2 * distance - 1)));
        }
      } else if (step <= highest) {
        UNROLL for (int i = 0; i < 8; ++i) {
          if ((i & distance) == 0) order(own + i, own + i + distance);
        }
      }
    }
    UNROLL for (int i = 0; i < 8; ++i) OWN(i) = own[i];
  }
}

// `room` is a power of two, and all of it is sorted.
INLINE local entry_t* sort_entries(local entry_t* entries, int count, int room) {
  int merge = 0;
  int top = 0;
  ROLLED do {
    barrier(CLK_LOCAL_MEM_FENCE);
    merge_steps(entries, room, top, top == merge);
    top = top > 2 ? top - 3 : ++merge;
  }
  while (1 << merge < room)
    ;
  barrier(CLK_LOCAL_MEM_FENCE);
  return entries;
}

#endif
