// Sorts short lines on a GPU by a bitonic network in local memory. Equal keys go by their places,
// which makes it stable. Macros: SLOTS, the most values that are held at once; and those of
// sort_key.cl.
#include <ndcl/engines/sort_key.cl>

// Each line has `padded` slots. Every comparison puts the lesser first, so those beyond a line's
// end can be left out.
INLINE void run_network(local KEY* keys, local ushort* places, int slots, int length, int padded) {
  for (int size = 2; size <= padded; size *= 2) {
    for (int reach = size / 2; reach > 0; reach /= 2) {
      barrier(CLK_LOCAL_MEM_FENCE);
      for (int pair = get_local_id(0); 2 * pair < slots; pair += get_local_size(0)) {
        const int low = 2 * pair - (pair & (reach - 1));
        const int high = low ^ (2 * reach == size ? size - 1 : reach);
        if ((high & (padded - 1)) >= length) continue;
        const KEY a = keys[low], b = keys[high], i = places[low], j = places[high];
        keys[low] = min(a, b), keys[high] = max(a, b);
        const KEY first = ((a < b) | ((a == b) & (i < j))) ? i : j;
        places[low] = first, places[high] = i ^ j ^ first;
      }
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

// A group takes `sharing` lines, which is a power of two.
kernel void sort_by_network(global const BITS* restrict values, global result_t* restrict results,
                            long inner, int length, int padded, long lines, int sharing,
                            BITS flip) {
  local KEY keys[SLOTS];
  local ushort places[SLOTS];
  const int item = get_local_id(0), items = get_local_size(0), slots = sharing * padded;
  const long first = get_group_id(0) * sharing;
  // Neighbouring items take neighbours in memory.
  const int shift = popcount((inner == 1 ? padded : sharing) - 1);
#define LINE (inner == 1 ? n >> shift : n & (sharing - 1))
#define PLACE (inner == 1 ? n & (padded - 1) : n >> shift)
  SEVERAL_AT_ONCE for (int n = item; n < slots; n += items) {
    const long start = START_OF(min(first + LINE, lines - 1));
    keys[LINE * padded + PLACE] = key_of(values[start + min(PLACE, length - 1) * inner], flip);
    places[LINE * padded + PLACE] = PLACE;
  }
  run_network(keys, places, slots, length, padded);
  for (int n = item; n < slots; n += items) {
    if (first + LINE >= lines || PLACE >= length) continue;
    const long start = START_OF(first + LINE), place = places[LINE * padded + PLACE];
    results[start + PLACE * inner] = GIVES_ORDER ? place : values[start + place * inner];
  }
}
