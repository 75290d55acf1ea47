// A CPU finds each key once. To sort the values themselves it takes codes, which are keys that can
// be turned back. Macros: those of sort_key.cl.
#pragma once

#include <ndcl/engines/sort_key.cl>

// The subtraction takes negative NaNs round to the top.
INLINE KEY code_of(BITS bits, BITS flip) {
  if (GIVES_ORDER || !IS_FLOATING) return key_of(bits, flip);
  return (bits ^ (bits & SIGN ? (KEY)-1 : SIGN) ^ flip) - FRACTION;
}

INLINE BITS value_of(KEY code, BITS flip) {
  if (!IS_FLOATING) return code ^ flip;
  const KEY bits = (code + FRACTION) ^ flip;
  return bits ^ (bits & SIGN ? SIGN : (KEY)-1);
}

// Codes tell the two zeros apart, and NaNs, which a stable sort must not.
#define BREAKS_TIES (IS_FLOATING && !GIVES_ORDER)

INLINE bool may_be_in_broken_tie(BITS bits) {
  return (bits == SIGN) | ((bits & ~SIGN) > SIGN - 1 - FRACTION);
}

INLINE long count_below(KEY key, global const BITS* sorted, long step, long length, BITS flip) {
  long low = 0;
  for (long high = length; low < high;) {
    const long middle = (low + high) / 2;
    const bool is_below = key_of(sorted[middle * step], flip) < key;
    low = is_below ? middle + 1 : low, high = is_below ? high : middle;
  }
  return low;
}

// Gives the zeros of a sorted line their old order, and the NaNs.
OUTLINED void mend_ties(global const BITS* values, global BITS* sorted, long step, long length,
                        BITS flip) {
  ROLLED for (int is_nan = 0; is_nan < 2; ++is_nan) {
    const KEY key = key_of(is_nan ? -1 : 0, flip);
    const long end = is_nan ? length : count_below(key + 1, sorted, step, length, flip);
    long next = count_below(key, sorted, step, length, flip);
    if (next == end || sorted[next * step] == sorted[(end - 1) * step]) continue;
    for (long i = 0; next < end; ++i) {
      sorted[next * step] = values[i * step];
      next += key_of(values[i * step], flip) == key;
    }
  }
}
