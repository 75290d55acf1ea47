// Where the matrices of a stack lie, and their scale. Macros: those of numbers.cl; BITS, an integer
// as wide as REAL; GROUP, the most items that share a matrix; and where they work on it: ORDER, if
// that is so low that it stays in private memory, or else IS_LOCAL, unless that is a scratch.
#pragma once
#include <ndcl/core/group.cl>
#include <ndcl/engines/numbers.cl>

#ifdef ORDER
#define ROOM private
#elif IS_LOCAL
#define ROOM local
#else
#define ROOM global
#endif

#if GROUP == 1
#define MEET
#define ITEM 0
#else
#define MEET barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define ITEM (int)get_local_id(0)
#endif

// See MatrixTask.
enum { INVERSE, DETERMINANT, CHOLESKY, EIGENVALUES, EIGENSYSTEM };

// The axes of the stack lie before, between and after those of the matrices.
typedef struct {
  long row, column, between, after;
} strides_t;

typedef struct {
  long order, count, before, between;
  strides_t from, to;
} matrices_t;

typedef VECTOR_OF(BITS, LANES) bits_t;
#define AS_BITS JOIN_EXPANDED(as_, VECTOR_OF(BITS, LANES))
#define AS_PART JOIN_EXPANDED(as_, PART)
#define FRACTION_BITS (IS_SINGLE ? 23 : 52)
#define BIAS (IS_SINGLE ? 127 : 1023)

// That of a size, as far as its power of two has an inverse. Scaling by those is exact.
INLINE bits_t exponent_of(PART size) {
  return clamp((AS_BITS(size) >> FRACTION_BITS) - BIAS, (bits_t)(1 - BIAS), (bits_t)(BIAS - 1));
}

INLINE PART two_to(bits_t exponent) {
  return AS_PART((exponent + BIAS) << FRACTION_BITS);
}
