// The frame of filters that are not separable. A window is a list of offsets into memory that has
// the array's borders. As FRAME says, that is a work item's registers, a tile in local memory, or
// for the largest windows a padded copy of the array.
//
// A filter includes this file and defines `filter`, which has `taps` offsets. Or it defines
// FILTERS_ROWS and `filter_rows`, which takes ROWS rows at once. That sees a window as DEPTH planes
// from row to row, each of LINES lines of SIZE_X places.
#pragma once

#include <ndcl/engines/stencil_tile.cl>

// In the order of StencilPass::Frame.
#define MARCHING 0
#define TILED 1
#define PADDED 2

#if FRAME == MARCHING
#define SOURCE private
#elif FRAME == TILED
#define SOURCE local
#else
#define SOURCE global
#endif
#if FRAME != PADDED && !IS_CPU
#define TABLE constant
#else
#define TABLE global const
#endif

typedef struct {
  // The window's first element, and the distance to that of the next row's.
  SOURCE const value_t* corner;
  index_t row_stride;
  // From the corner.
  index_t centre;
  TABLE index_t* offsets;
  int taps;
  // The filter's own numbers.
  TABLE real* weights;
  // The position, and what the other axes give to the count of the elements inside.
  constant axis_t* axes;
  index_t x;
  index_t row;
  int count;
} window_t;

#define ROW_STRIDE(window) (PITCH > 0 ? PITCH : (window)->row_stride)

INLINE vector_t read_at(const window_t* window, index_t offset) {
#if ELEMENTS == 1
  return window->corner[offset];
#else
  return VLOAD_FROM(SOURCE, REAL, LANES, window->corner + offset);
#endif
}

// On a GPU a short table is part of the source, so that unrolled loops need not load it.
#ifdef OFFSETS
constant int listed_offsets[] = {OFFSETS};
#endif

INLINE index_t offset_at(const window_t* window, int n) {
#ifdef OFFSETS
  return listed_offsets[n];
#else
  return window->offsets[n];
#endif
}

INLINE vector_t read_tap(const window_t* window, int tap) {
  return read_at(window, offset_at(window, tap));
}

// Whether a value lies beyond a border that shrinks, or is a NaN to be omitted.
INLINE mask_t is_left_out(vector_t value) {
  if (OMITS_NAN) return is_nan(value);
  return SHRINKS ? AS(MASK, value) == AS(MASK, (vector_t)(MISSING_VALUE)) : (mask_t)0;
}

#ifdef FILTERS_ROWS
INLINE vector_t read_place(const window_t* window, int plane, int line, int x) {
  return read_at(window, offset_at(window, line) + plane * ROW_STRIDE(window) + x * X_STEP);
}

// Among numbers that the filter has for each place.
INLINE index_t number_of_place(const window_t* window, int plane, int line, int x) {
  return offset_at(window, LINES + line) + plane * PLANE_NUMBERS + x * X_NUMBERS;
}

INLINE void filter_rows(const window_t* window, vector_t results[ROWS]);
#else
INLINE vector_t filter(const window_t* window);
#endif

#define UNROLLS_ROWS (IS_LIGHT && HAS_MANY_REGISTERS)
#if UNROLLS_ROWS
#define EACH_ROW UNROLL
#else
#define EACH_ROW ROLLED
#endif

OUTLINED void filter_piece(piece_t piece, window_t window, global output_t* dst,
                           bool may_stream HOOK_PARAMETERS) {
  SOURCE const value_t* const first = window.corner + piece.source;
  window.count = piece.count;
  window.x = piece.x;
  do {
    window.corner = first + (window.x - piece.x);
#ifdef FILTERS_ROWS
    vector_t results[ROWS];
    filter_rows(&window, results);
    UNROLL_FOR_REGISTERS for (int row = 0; row < ROWS; ++row) {
      const vector_t result = results[row];
#else
    EACH_ROW for (int row = 0; row < ROWS; ++row, window.corner += ROW_STRIDE(&window)) {
      if (!UNROLLS_ROWS && row >= piece.rows) break;
      window.row = piece.row + row;
      const vector_t result = filter(&window);
#endif
      if (row >= piece.rows) continue;
      give_vector(result, dst, target_of(&piece, window.x, row, window.axes),
                  piece.x_end - window.x, window.axes, may_stream HOOK_ARGUMENTS);
    }
    window.x += ELEMENTS;
  } while (IS_CPU && window.x < piece.x_end);
}

#define STENCIL_PARAMETERS                                                                  \
  global const input_t *restrict src, global output_t *restrict dst, constant axis_t *axes, \
      long centre, TABLE index_t *offsets, int taps, TABLE real *weights

#if FRAME == MARCHING

#include <ndcl/engines/stencil_march.cl>

#elif FRAME == TILED

// Those beyond the array get no rows.
OUTLINED void find_strips(local piece_t* strips, int count, const tile_t* tile) {
  ROLLED for (int n = get_local_id(0); n < count; n += get_local_size(0)) {
    piece_t strip;
    if (!find_strip(&strip, n, tile)) strip.rows = 0;
    strips[n] = strip;
  }
}

// A CPU takes whole strips, and a GPU's item one vector of each row.
OUTLINED void filter_tile(const tile_t* tile, local const piece_t* strips, int count,
                          window_t window, global output_t* dst, bool may_stream HOOK_PARAMETERS) {
  const uint columns = IS_CPU ? 1 : (tile->width + ELEMENTS - 1) / ELEMENTS;
  uint strip = (uint)get_local_id(0) / columns, column = get_local_id(0) - strip * columns;
  const uint strip_step = (uint)get_local_size(0) / columns,
             column_step = get_local_size(0) - strip_step * columns;
  ROLLED while (strip < count) {
    piece_t piece = strips[strip];
    piece.x = tile->x + column * ELEMENTS;
    piece.source += column * ELEMENTS;
    if (piece.rows > 0) filter_piece(piece, window, dst, may_stream HOOK_ARGUMENTS);
    column += column_step;
    strip += strip_step + (column >= columns);
    if (column >= columns) column -= columns;
  }
}

kernel void KERNEL_NAME(STENCIL_PARAMETERS, tiling_t tiling, int strip_count, real cval,
                        int may_stream, local staged_t* staged, local index_t* table,
                        local piece_t* strips HOOK_PARAMETERS) {
  const tile_t tile = own_tile(axes, tiling);
  local value_t* const values = (local value_t*)staged;
  find_strips(strips, strip_count, &tile);
  stage_tile(values, table, &tile, src, cval HOOK_ARGUMENTS);
  const window_t window = {values, tiling.pitch, centre, offsets, taps, weights, axes};
  filter_tile(&tile, strips, strip_count, window, dst,
              may_stream && can_stream(dst) HOOK_ARGUMENTS);
}

#else

kernel void KERNEL_NAME(STENCIL_PARAMETERS, int rank, int width HOOK_PARAMETERS) {
  piece_t piece;
  if (!find_piece(&piece, get_global_id(0), axes, rank, width)) return;
  const window_t window = {
      (global const value_t*)src, axes[1].source_stride, centre, offsets, taps, weights, axes};
  piece.source += piece.row * window.row_stride + piece.x;
  filter_piece(piece, window, dst, false HOOK_ARGUMENTS);
}

#endif
