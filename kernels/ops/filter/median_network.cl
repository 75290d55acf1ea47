// The median of a small window, in ROWS rows at once. The host writes NETWORK, which gives each
// result from the taps of the ROWS + DEPTH - 1 planes across the rows that those windows cover.
// A footprint, of FOOTPRINT_TAPS places, is one plane for one row.
#ifndef FOOTPRINT_TAPS
#define FILTERS_ROWS
#endif
#include <ndcl/engines/extremes.cl>
#include <ndcl/engines/stencil.cl>

// LLVM finds these instructions by itself, but takes seconds over the comparisons of a large
// network.
#if IS_FLOATING && LANES * REAL_BITS == 512 && defined(__AVX__) && defined(__clang__)
#if REAL_BITS == 32
#define X86(name, bits) __builtin_ia32##name##ps##bits
#else
#define X86(name, bits) __builtin_ia32##name##pd##bits
#endif
#ifdef __AVX512F__
#define CURRENT_ROUNDING 4
#define PICK(name, a, b) X86(name, 512)(a, b, CURRENT_ROUNDING)
#else
#define PICK(name, a, b) (vector_t)(X86(name, 256)(a.lo, b.lo), X86(name, 256)(a.hi, b.hi))
#endif
#undef LESSER
#undef GREATER
#define LESSER(a, b) PICK(_min, a, b)
#define GREATER(a, b) PICK(_max, a, b)
#endif

#ifdef FOOTPRINT_TAPS

#define TAP(plane, tap) read_tap(window, tap)

INLINE vector_t filter(const window_t* window) {
  vector_t results[1];
  NETWORK

#if IS_FLOATING
  mask_t has_nan = 0;
  UNROLL for (int tap = 0; tap < FOOTPRINT_TAPS; ++tap) has_nan |= is_nan(TAP(0, tap));
  results[0] = has_nan ? (vector_t)REAL_NAN : results[0];
#endif
  return results[0];
}

#else

#define PLANE_TAPS (LINES * SIZE_X)
#define TAP(plane, tap) read_place(window, plane, (tap) / SIZE_X, (tap) % SIZE_X)

INLINE void filter_rows(const window_t* window, vector_t results[ROWS]) {
  NETWORK

#if IS_FLOATING
  mask_t has_nan[ROWS + DEPTH - 1];
  UNROLL for (int plane = 0; plane < ROWS + DEPTH - 1; ++plane) {
    has_nan[plane] = 0;
    UNROLL for (int tap = 0; tap < PLANE_TAPS; ++tap) has_nan[plane] |= is_nan(TAP(plane, tap));
  }
  UNROLL for (int row = 0; row < ROWS; ++row) {
    UNROLL for (int plane = 1; plane < DEPTH; ++plane) has_nan[row] |= has_nan[row + plane];
    results[row] = has_nan[row] ? (vector_t)REAL_NAN : results[row];
  }
#endif
}

#endif
