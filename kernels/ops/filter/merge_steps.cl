// A part of tile_sort.cl, for each MERGE_SPACE with its MERGE_SLOT.

// Takes three steps of a bitonic merge at once, from the one that compares entries 2^top apart. A
// merge's first step compares its two halves from the middle outwards, so that all runs rise.
OUTLINED void JOIN_EXPANDED(merge_in_, MERGE_SPACE)(MERGE_SPACE entry_t* entries, uint room,
                                                    int top, bool is_first) {
  const int shift = max(top - 2, 0);
  const int highest = top - shift;
  const uint below = (1 << shift) - 1;
  ROLLED for (uint n = get_local_id(0); n < room / 8; n += get_local_size(0)) {
    const uint first = (n >> shift << (shift + 3)) + (n & below);
    const uint mirrored = is_first ? first ^ below : first;
#define OWN(i) entries[MERGE_SLOT(((i) < 4 ? first : mirrored) + ((i) << shift))]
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

#undef OWN
#undef MERGE_SLOT
#undef MERGE_SPACE
