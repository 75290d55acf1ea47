// Shares an output of any rank among work items, and finds each element's place in the input. An
// item takes a piece of `width` elements on axes[0] by ROWS on axes[1].
#pragma once

#include <ndcl/engines/border.cl>

// Position i of the output reads start + step * i of the input. See WalkAxis.
typedef struct {
  long length;
  long stride;
  long source_length;
  long source_stride;
  long start;
  long step;
  long border;
  long before;
  long size;
  long tile;
  long tiles;
} axis_t;

// In place of an offset, where a constant border is OUTSIDE: a border that shrinks.
#define MISSING (-2)

INLINE index_t source_offset(constant axis_t* axis, index_t i) {
  const index_t source =
      source_index(axis->start + axis->step * i, axis->source_length, axis->border);
  return source != OUTSIDE        ? source * (index_t)axis->source_stride
         : axis->border == SHRINK ? MISSING
                                  : OUTSIDE;
}

INLINE index_t add_offsets(index_t a, index_t b) {
  return a < 0 || b < 0 ? min(a, b) : a + b;
}

INLINE int count_along(constant axis_t* axis, index_t i) {
  return window_count(i, axis->length, axis->border, axis->before, axis->size);
}

typedef struct {
  index_t x;
  index_t x_end;
  index_t row;
  int rows;
  // What the axes from 2 on add to an element's index and offset, and to its window's count.
  index_t target;
  index_t source;
  int count;
} piece_t;

// False for an item beyond the last piece.
INLINE bool find_piece(piece_t* piece, index_t item, constant axis_t* axes, int rank, int width) {
  const index_t columns = axes[0].length;
  const index_t rows = axes[1].length;
  piece->x = next_digit(&item, (columns + width - 1) / width) * width;
  piece->x_end = min(piece->x + width, columns);
  piece->row = next_digit(&item, (rows + ROWS - 1) / ROWS) * ROWS;
  piece->rows = min((index_t)ROWS, rows - piece->row);
  piece->target = piece->source = 0;
  piece->count = 1;
  ROLLED for (constant axis_t* axis = axes + 2; axis < axes + rank; ++axis) {
    const index_t i = next_digit(&item, axis->length);
    piece->target += i * (index_t)axis->stride;
    piece->source = add_offsets(piece->source, source_offset(axis, i));
    piece->count *= count_along(axis, i);
  }
  return item == 0;
}
