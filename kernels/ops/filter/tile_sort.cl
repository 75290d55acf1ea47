// Sorts a tile's values, each with the place that it came from. Macros: IS_LOCAL, unless the tile
// is too large for local memory; and ENTRY_BYTES.
#pragma once

#include <ndcl/ops/filter/sort_key.cl>

#if IS_LOCAL
#define TILE_SPACE local
#define TILE_FENCE CLK_LOCAL_MEM_FENCE
#else
#define TILE_SPACE global
#define TILE_FENCE CLK_GLOBAL_MEM_FENCE
#endif

#if ENTRY_BYTES == 4
typedef uint entry_t;
#define LOWEST ((real)-1 > 0 ? 0 : -32768)
#define ENTRY(key, place) ((uint)((key)-LOWEST) << 16 | (place))
#define KEY_IN(entry) ((int)((entry) >> 16) + LOWEST)
#define PLACE_IN(entry) ((entry)&NOWHERE)
#define NOWHERE 0xffffu
#define PADDING UINT_MAX
#elif ENTRY_BYTES == 8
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
OUTLINED TILE_SPACE entry_t* sort_entries(TILE_SPACE entry_t* from, int count, int room) {
  TILE_SPACE entry_t* to = from + room;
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
    TILE_SPACE entry_t* const sorted = to;
    to = from;
    from = sorted;
  }
  return from;
}

#else

// A slot left out after every 32 spreads an item's neighbouring entries over the banks.
#define LOCAL_SLOT(n) ((n) + (n) / 32)
#define SLOT(n) (IS_LOCAL ? LOCAL_SLOT(n) : (n))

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

#define MERGE_SPACE local
#define MERGE_SLOT LOCAL_SLOT
#include <ndcl/ops/filter/merge_steps.cl>

// From the step `top` of one merge on, and through all further ones that the room has.
INLINE void merge_locally(local entry_t* entries, int room, int merge, int top) {
  ROLLED do {
    barrier(CLK_LOCAL_MEM_FENCE);
    merge_in_local(entries, room, top, top == merge);
    top = top > 2 ? top - 3 : ++merge;
  }
  while (1 << top < room)
    ;
  barrier(CLK_LOCAL_MEM_FENCE);
}

#if !IS_LOCAL

#define MERGE_SPACE global
#define MERGE_SLOT SLOT
#include <ndcl/ops/filter/merge_steps.cl>

// The steps within a block are taken in local memory. Both sizes are powers of two.
INLINE void sort_in_blocks(global entry_t* entries, int room, local entry_t* block, int size) {
  const int bits = 31 - clz(size);
  int merge = bits - 1, top = merge, first = 0;
  ROLLED do {
    barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
    ROLLED for (int n = get_local_id(0); n < size; n += get_local_size(0)) block[LOCAL_SLOT(n)] =
        entries[first + n];
    merge_locally(block, size, merge < bits ? 0 : merge, merge < bits ? 0 : top);
    ROLLED for (int n = get_local_id(0); n < size; n += get_local_size(0)) entries[first + n] =
        block[LOCAL_SLOT(n)];
    first = (first + size) & (room - 1);
    if (first == 0) top = ++merge;
    ROLLED for (; top >= bits && 1 << merge < room; top -= 3) {
      barrier(CLK_GLOBAL_MEM_FENCE);
      merge_in_global(entries, room, top, top == merge);
    }
  }
  while (1 << merge < room)
    ;
  barrier(CLK_GLOBAL_MEM_FENCE);
}

#endif
#endif
