// Signed integers of the type KEY, with at least 32 bits, that sort as real values do. NaN is last.
#pragma once

#include <ndcl/core/vector.cl>

#define KEY_BITS (8 * sizeof(KEY))
#define SIGN_BIT ((KEY)1 << (KEY_BITS - 1))
#define LAST_KEY (~SIGN_BIT)

#define CALL_FOR(function, type, lanes) JOIN_EXPANDED(function, VECTOR_OF(type, lanes))
#if IS_FLOATING
// Negative numbers sort the other way round. Doing this twice undoes it.
#define FLIP(bits) ((bits) ^ (((bits) >> (KEY_BITS - 1)) & ~SIGN_BIT))
#define KEY_OF(value, lanes) \
  ((value) != (value) ? (VECTOR_OF(KEY, lanes))LAST_KEY : FLIP(CALL_FOR(as_, KEY, lanes)(value)))
#define VALUE_OF(key, lanes) CALL_FOR(as_, REAL, lanes)(FLIP(key))
#else
#define FLIP(bits) ((real)-1 > 0 && sizeof(real) == sizeof(KEY) ? (bits) ^ SIGN_BIT : (bits))
#define KEY_OF(value, lanes) FLIP(CALL_FOR(convert_, KEY, lanes)(value))
#define VALUE_OF(key, lanes) CALL_FOR(convert_, REAL, lanes)(FLIP(key))
#endif

// The rank of the result among `count` values, an int or a vector of them. RANK_SHARE is in units
// of 2^-31.
#define RANK_OF(count, type) mul_hi(2 * (count), (type)RANK_SHARE)
