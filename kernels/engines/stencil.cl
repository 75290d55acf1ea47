// The frame of filters that are not separable. Their input has been padded, so a window is a list
// of offsets that never leave it. A filter includes this file and defines `filter`, or else
// FILTERS_ROWS and `filter_rows`.
#pragma once

#include <ndcl/engines/hooked_vector.cl>
#include <ndcl/engines/walk.cl>

typedef struct {
  // The window's first element, and the distance to that of the next row's.
  global const input_t* corner;
  index_t row_stride;
  // From the corner.
  index_t centre;
  global const index_t* offsets;
  int taps;
  // The filter's own numbers.
  global const real* weights;
  // The position, and what the other axes give to the count of the elements inside.
  constant axis_t* axes;
  index_t x;
  index_t row;
  int count;
} window_t;

INLINE vector_t read_at(const window_t* window, index_t offset) {
  return VLOAD(REAL, LANES, window->corner + offset);
}

INLINE vector_t read_tap(const window_t* window, int tap) {
  return read_at(window, window->offsets[tap]);
}

// Whether a value lies beyond a border that shrinks, or is a NaN to be omitted.
INLINE mask_t is_left_out(vector_t value) {
  if (OMITS_NAN) return is_nan(value);
  return SHRINKS ? AS(MASK, value) == AS(MASK, (vector_t)(MISSING_VALUE)) : (mask_t)0;
}

#ifdef FILTERS_ROWS
INLINE void filter_rows(const window_t* window, vector_t results[ROWS]);
#else
INLINE vector_t filter(const window_t* window);
#endif

OUTLINED void filter_piece(index_t item, window_t window, global output_t* dst, int rank,
                           int width HOOK_PARAMETERS) {
  constant axis_t* const axes = window.axes;
  piece_t piece;
  if (!find_piece(&piece, item, axes, rank, width)) return;
  global const input_t* const first_row =
      window.corner + (piece.source + piece.row * window.row_stride);
  window.count = piece.count;
  for (window.x = piece.x; window.x < piece.x_end; window.x += ELEMENTS) {
    window.corner = first_row + window.x;
#ifdef FILTERS_ROWS
    vector_t results[ROWS];
    filter_rows(&window, results);
    UNROLL_ON_GPU for (int row = 0; row < ROWS; ++row) {
      const vector_t result = results[row];
      if (row >= piece.rows) break;
#else
    ROLLED for (int row = 0; row < piece.rows; ++row, window.corner += window.row_stride) {
      window.row = piece.row + row;
      const vector_t result = filter(&window);
#endif
      const index_t target = piece.target + (piece.row + row) * (index_t)axes[1].stride + window.x;
      store_part(result, dst, target, piece.x_end - window.x HOOK_ARGUMENTS);
    }
  }
}

kernel void KERNEL_NAME(global const input_t* restrict src, global output_t* restrict dst,
                        constant axis_t* axes, int rank, int width, long centre,
                        global const index_t* restrict offsets, int taps,
                        global const real* restrict weights HOOK_PARAMETERS) {
  const window_t window = {src, axes[1].source_stride, centre, offsets, taps, weights, axes};
  filter_piece(get_global_id(0), window, dst, rank, width HOOK_ARGUMENTS);
}
