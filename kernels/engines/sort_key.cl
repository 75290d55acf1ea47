// Values are moved as their bits, and compared by an unsigned key. Macros: BITS, the unsigned type
// of their size; KEY, that with at least 32 bits; IS_FLOATING; and GIVES_ORDER, if the result has
// the places that the sorted values come from.
#pragma once

#include <ndcl/core/prelude.cl>

#define KEY_BITS (8 * (int)sizeof(KEY))
#define SIGN ((KEY)1 << (KEY_BITS - 1))
#define FRACTION_BITS (KEY_BITS == 32 ? 23 : 52)
#define FRACTION (((KEY)1 << FRACTION_BITS) - 1)

// What is moved between the values and the results.
#if GIVES_ORDER
typedef long result_t;
typedef VECTOR_OF(KEY, 2) record_t;
#define FIRST_OF(record) (record).x
#define RECORD(first, place) (record_t)((KEY)(first), (KEY)(place))
#else
typedef BITS result_t;
typedef BITS record_t;
#define FIRST_OF(record) (record)
#define RECORD(first, place) (BITS)(first)
#endif

// Where a line starts, which is the middle axis of inner x length x outer.
#define START_OF(line) \
  (inner == 1 ? (line)*length : (line) % inner + (line) / inner * inner * length)

// `flip` has the bits to invert: an integer's sign, and all of them for a descending order. The two
// zeros have one key, and so have all NaNs, which come last.
INLINE KEY key_of(BITS bits, BITS flip) {
#if IS_FLOATING
  const KEY size = bits & ~SIGN;
  return size > SIGN - 1 - FRACTION ? (KEY)-1 : (bits & SIGN ? SIGN - size : SIGN + size) ^ flip;
#else
  return bits ^ flip;
#endif
}
