// Transposes ELEMENTS vectors of 16, 32 or 64 bytes in a CPU's registers.
#pragma once
#include <ndcl/core/vector.cl>

// Each takes every other unit of `a` and then of `b`: words or pairs of them within each 16 bytes,
// which is the quickest, or such quads.
#if LANES * REAL_BITS == 128
#define WORDS float4
#define EVEN_WORDS(a, b) (a.s02, b.s02)
#define ODD_WORDS(a, b) (a.s13, b.s13)
#define EVEN_PAIRS(a, b) (a.s01, b.s01)
#define ODD_PAIRS(a, b) (a.s23, b.s23)
#define EVEN_QUADS(a, b) (a)
#define ODD_QUADS(a, b) (b)
#elif LANES * REAL_BITS == 256
#define WORDS float8
#define EVEN_WORDS(a, b) (a.s02, b.s02, a.s46, b.s46)
#define ODD_WORDS(a, b) (a.s13, b.s13, a.s57, b.s57)
#define EVEN_PAIRS(a, b) (a.s01, b.s01, a.s45, b.s45)
#define ODD_PAIRS(a, b) (a.s23, b.s23, a.s67, b.s67)
#define EVEN_QUADS(a, b) (a.lo, b.lo)
#define ODD_QUADS(a, b) (a.hi, b.hi)
#else
#define WORDS float16
#define EVEN_WORDS(a, b) (a.s02, b.s02, a.s46, b.s46, a.s8a, b.s8a, a.sce, b.sce)
#define ODD_WORDS(a, b) (a.s13, b.s13, a.s57, b.s57, a.s9b, b.s9b, a.sdf, b.sdf)
#define EVEN_PAIRS(a, b) (a.s01, b.s01, a.s45, b.s45, a.s89, b.s89, a.scd, b.scd)
#define ODD_PAIRS(a, b) (a.s23, b.s23, a.s67, b.s67, a.sab, b.sab, a.sef, b.sef)
#define EVEN_QUADS(a, b) (a.s012389ab, b.s012389ab)
#define ODD_QUADS(a, b) (a.s4567cdef, b.s4567cdef)
#endif

// Keeps LLVM from merging the rounds into shuffles that take many instructions each.
#if defined(__clang__) && defined(__x86_64__) && \
    (defined(__AVX512F__) || (defined(__AVX__) && LANES * REAL_BITS <= 256))
#define SETTLE(vector) __asm__("" : "+v"(vector))
#else
#define SETTLE(vector)
#endif

// Each round turns the bits of an element's number by one.
INLINE void turn_square(vector_t rows[ELEMENTS]) {
  UNROLL for (int bytes = sizeof(value_t); bytes < sizeof(vector_t); bytes *= 2) {
    WORDS next[ELEMENTS];
    UNROLL for (int i = 0; i < ELEMENTS / 2; ++i) {
      const WORDS a = JOIN_EXPANDED(as_, WORDS)(rows[2 * i]),
                  b = JOIN_EXPANDED(as_, WORDS)(rows[2 * i + 1]);
#define TAKEN(parity)                                   \
  (bytes >= 16            ? (WORDS)parity##_QUADS(a, b) \
   : sizeof(value_t) == 8 ? (WORDS)parity##_PAIRS(a, b) \
                          : (WORDS)parity##_WORDS(a, b))
      next[i] = TAKEN(EVEN), next[i + ELEMENTS / 2] = TAKEN(ODD);
    }
    UNROLL for (int i = 0; i < ELEMENTS; ++i) {
      SETTLE(next[i]);
      rows[i] = AS(REAL, next[i]);
    }
  }
}
