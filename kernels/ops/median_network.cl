// The median of a small window, in ROWS rows at once. The host writes NETWORK, which gives each
// result from the taps of the ROWS + DEPTH - 1 planes across the rows that those windows cover.
#define FILTERS_ROWS
#include <ndcl/ops/extremes.cl>
#include <ndcl/ops/stencil.cl>

#define TAP(plane, tap) read_at(window, (plane)*window->row_stride + offsets[tap])

INLINE void filter_rows(const window_t* window, vector_t results[ROWS]) {
  index_t offsets[PLANE_TAPS];
  UNROLL for (int tap = 0; tap < PLANE_TAPS; ++tap) offsets[tap] = window->offsets[tap];

  NETWORK

  mask_t has_nan[ROWS + DEPTH - 1];
  UNROLL for (int plane = 0; plane < ROWS + DEPTH - 1; ++plane) {
    has_nan[plane] = 0;
    UNROLL for (int tap = 0; tap < PLANE_TAPS; ++tap) has_nan[plane] |= is_nan(TAP(plane, tap));
  }
  UNROLL for (int row = 0; row < ROWS; ++row) {
    UNROLL for (int plane = 1; plane < DEPTH; ++plane) has_nan[row] |= has_nan[row + plane];
    results[row] = has_nan[row] ? (vector_t)REAL_NAN : results[row];
  }
}
